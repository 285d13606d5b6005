const CONVERSATIONS = ["channels", "groups", "im", "mpim"];

export const SCOPES = [
  "app_mentions:read",
  "chat:write",
  "commands",
  "files:read",
  "reactions:write",
  "users:read",
  ...CONVERSATIONS.flatMap((kind) => [`${kind}:history`, `${kind}:read`]),
];

export const READER_EVENTS = ["member_joined_channel", "member_left_channel", "channel_shared", "channel_unshared"];

/** The Slack app for the deployment at `origin`, as api.slack.com/apps takes it. */
export function slackManifest(origin: string): Record<string, unknown> {
  const url = new URL("/webhooks/slack", origin).href;
  return {
    display_information: { name: "Frontdesk", description: "Takes requests from your team and sees them through." },
    features: {
      bot_user: { display_name: "frontdesk", always_online: true },
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      slash_commands: [
        {
          command: "/frontdesk",
          url,
          description: "See, stop or resume Frontdesk's work",
          usage_hint: "status | stop [T1] | pause | resume | help",
          should_escape: true,
        },
      ],
    },
    oauth_config: { scopes: { bot: SCOPES } },
    settings: {
      event_subscriptions: {
        request_url: url,
        bot_events: ["app_mention", ...CONVERSATIONS.map((kind) => `message.${kind}`), ...READER_EVENTS],
      },
      org_deploy_enabled: false,
      socket_mode_enabled: false,
      token_rotation_enabled: false,
    },
  };
}

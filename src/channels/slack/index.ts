import type { Channel, ChannelSettings } from "../channel.ts";
import { ServiceError } from "../errors.ts";
import { Api, SlackError } from "./api.ts";
import { download } from "./files.ts";
import { LookUp } from "./look-up.ts";
import { SCOPES } from "./manifest.ts";
import { edit, post, react } from "./posts.ts";
import { receive } from "./receive.ts";
import { split } from "./render.ts";
import { slackSettings } from "./settings.ts";
import type { Place } from "./shapes.ts";

export { slackSettings };

async function check(api: Api): Promise<string[]> {
  try {
    const granted = (await api.send("auth.test")).response.headers.get("x-oauth-scopes")?.split(/,\s*/);
    const missing = SCOPES.filter((scope) => granted && !granted.includes(scope));
    if (missing.length === 0) return [];
    return [`The Slack app lacks ${missing.join(", ")}. Add that under OAuth & Permissions, and reinstall the app.`];
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    const isToken = error instanceof SlackError && /auth$|authed|token|account/.test(error.code);
    const remedy = isToken
      ? "Set SLACK_BOT_TOKEN to the Bot User OAuth Token under OAuth & Permissions."
      : "Try again, and look at SLACK_API_URL if it is set.";
    return [`${error.message} ${remedy}`];
  }
}

export function slack(settings: ChannelSettings): Channel | undefined {
  const { SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET, SLACK_API_URL } = slackSettings.parse(settings);
  if (!SLACK_BOT_TOKEN || !SLACK_SIGNING_SECRET) return undefined;
  const api = new Api(SLACK_BOT_TOKEN, SLACK_API_URL);
  const lookUp = new LookUp(api);
  return {
    receive: async (webhook) => receive(SLACK_SIGNING_SECRET, webhook),
    lookUp: async (event) => [await lookUp.complete(event)],
    split,
    post: (message) => post(api, message),
    edit: (key, message) => edit(api, key, message),
    react: (address) => react(api, address as Place),
    postsOnce: true,
    history: (address) => lookUp.history(address as Place),
    download: (attachment) => download(api, attachment),
    check: () => check(api),
  };
}

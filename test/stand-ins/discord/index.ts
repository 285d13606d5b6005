/** Discord as an app without a Gateway connection meets it: only commands are delivered. */
import { serve } from "../../support/serve.ts";
import { rest } from "./rest.ts";
import { createWorld } from "./world.ts";

const USERS = {
  member: { id: "100000000000000001", username: "member", global_name: "Member" },
  colleague: { id: "100000000000000002", username: "colleague", global_name: null },
  outsider: { id: "100000000000000003", username: "outsider", global_name: null },
};
const GUEST_FLAG = 16;

export async function startDiscord() {
  const world = createWorld();
  const { application, bot, channels, guild, state } = world;
  const { url, close } = await serve(rest(world));
  const messageWith = (id) => world.messages.find((message) => message.id === id);

  function directWith({ id }) {
    channels[id] ??= { id: world.nextId(), type: 1 };
    return channels[id];
  }

  function upload({ name, mediaType, bytes }) {
    const id = world.nextId();
    const path = `/attachments/${id}/${encodeURIComponent(name)}`;
    world.files.set(path, bytes);
    return { id, filename: name, content_type: mediaType, size: bytes.length, url: world.signUrl(url + path) };
  }

  /** A signed interaction. `fields` replace those of a command by the member in #general. */
  function interact(data, { user = USERS.member, channel = channels.general, ...fields } = {}) {
    const member = { user, roles: [], pending: false, flags: user === USERS.outsider ? GUEST_FLAG : 0 };
    const where =
      channel.type === 1
        ? { user, context: 1, authorizing_integration_owners: { 0: "0" } }
        : { member, guild, guild_id: guild.id, context: 0, authorizing_integration_owners: { 0: guild.id } };
    const id = world.nextId();
    const common = { id, type: 2, version: 1, application_id: application.id, token: `interaction-token-${id}` };
    const app_permissions = String(state.permissions);
    return world.sign(JSON.stringify({ ...common, ...where, channel, app_permissions, data, ...fields }));
  }

  function pointAt(id, user = USERS.member) {
    const target = messageWith(id);
    const { name } = state.commands.find(({ type }) => type === 3);
    const data = { type: 3, name, target_id: id, resolved: { messages: { [id]: target } } };
    return interact(data, { user, channel: world.channelWith(target.channel_id) });
  }

  function slashCommand(text, file) {
    const [, name, words] = /^\/(\w+) ?(.*)$/s.exec(text) ?? [];
    const named = state.commands.find((command) => command.name === name && (!words || command.options.length > 0));
    const command = named ?? state.commands.find((command) => command.name === "ask");
    const value = named ? words : text;
    const options = value ? [{ type: 3, name: command.options[0].name, value }] : [];
    if (file) options.push({ type: 11, name: "file", value: file.id });
    return { type: 1, name: command.name, options, resolved: file && { attachments: { [file.id]: file } } };
  }

  /** A reply, or a text too long for the command, is a plain message that its author hands in. */
  function say({ text, from, mention, direct, replyTo, file, channel: chosen }) {
    const user = Object.values(USERS).find(({ id }) => from === `discord:${id}`) ?? USERS.member;
    const parent = replyTo && messageWith(replyTo.id);
    const channel = chosen ?? world.channelWith(parent?.channel_id) ?? (direct ? directWith(user) : channels.general);
    const attachment = file && upload(file);
    const invokes = mention || direct;
    const said = ({ id }, webhooks) => ({ id, thread: world.threads.get(id), webhooks });
    if (parent || !invokes || text.length > 2000) {
      const message = world.write(channel, user, text, parent, { attachments: attachment ? [attachment] : [] });
      return said(message, invokes ? [pointAt(message.id, user)] : []);
    }
    const webhook = interact(slashCommand(text, attachment), { user, channel });
    // The caller delivers the webhook, so the app's answer is not seen here. It is taken to be the usual echo.
    const interaction_metadata = { id: JSON.parse(webhook.body).id, type: 2, user };
    return said(world.write(channel, bot, text, undefined, { interaction_metadata }), [webhook]);
  }

  return {
    name: "discord",
    settings: {
      DISCORD_APPLICATION_ID: application.id,
      DISCORD_PUBLIC_KEY: application.verify_key,
      DISCORD_BOT_TOKEN: world.token,
      DISCORD_API_URL: `${url}/api/v10`,
    },
    people: Object.fromEntries(Object.entries(USERS).map(([role, { id }]) => [role, `discord:${id}`])),
    say,
    edit(said, content) {
      Object.assign(messageWith(said.id), { content, edited_timestamp: new Date().toISOString() });
      return { ...said, webhooks: [] };
    },
    sign: world.sign,
    posted: world.posted,
    reactions: world.reactions,
    failNext: (fault) => void state.faults.push(fault),
    close,
    world,
    users: USERS,
    interact,
    pointAt,
  };
}

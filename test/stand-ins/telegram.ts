/** The Bot API, for one bot whose privacy mode is off. */
import { json, serve } from "../support/serve.ts";
import { detect, Refused, read } from "./telegram-text.ts";

const TOKEN = "7000000001:stand-in_token";
const SECRET = "stand-in_webhook-secret";
const MAX_DOWNLOAD_BYTES = 20 * 1024 * 1024;
export const BOT = { id: 7000000001, is_bot: true, first_name: "Frontdesk", username: "Frontdesk_bot" };
export const CHATS = {
  team: { id: -1001000000001, type: "supergroup", title: "Team" },
  forum: { id: -1001000000002, type: "supergroup", title: "Forum", is_forum: true },
  basic: { id: -4000000003, type: "group", title: "Basic" },
};
const PEOPLE = { member: "telegram:1001", colleague: "telegram:1002", outsider: "telegram:1003" };

function userOf(account) {
  const role = Object.keys(PEOPLE).find((name) => PEOPLE[name] === account) ?? "someone";
  return { id: Number(account.split(":")[1]), is_bot: false, first_name: role, username: `the_${role}` };
}

export async function startTelegram() {
  const chats = new Map(Object.values(CHATS).map((chat) => [chat.id, { chat, count: 0 }]));
  const messages = new Map();
  const files = new Map();
  const faults = [];
  const posted = [];
  const reactions = [];
  const requests = [];
  const state = { webhook: { url: "", pending_update_count: 0 }, commands: [], privacy: false };
  /** Method names, each with the `Refused` that its next call meets. */
  const refusals = new Map();
  let updates = 0;

  const sign = (body) => ({
    headers: { "content-type": "application/json", "x-telegram-bot-api-secret-token": SECRET },
    body,
  });
  const update = (fields) => sign(JSON.stringify({ update_id: ++updates, ...fields }));

  /** A message in a topic that answers nobody answers the topic's creation. */
  function store(chat, fields, parent = undefined) {
    if (!chats.has(chat.id)) chats.set(chat.id, { chat, count: 0 });
    const message_id = ++chats.get(chat.id).count;
    const id = `${chat.id}:${message_id}`;
    const message = { message_id, chat, date: Math.floor(Date.now() / 1000), ...fields };
    if (fields.forum_topic_created) Object.assign(message, { message_thread_id: message_id, is_topic_message: true });
    if (parent) {
      const { reply_to_message: _, ...shallow } = parent.message;
      message.reply_to_message = shallow;
      message.is_topic_message = shallow.is_topic_message;
      if (chat.type === "supergroup") message.message_thread_id = shallow.message_thread_id ?? shallow.message_id;
    }
    messages.set(id, { id, thread: parent?.thread ?? id, message });
    return messages.get(id);
  }

  const announce = ({ id, thread, message }) => ({ id, thread, webhooks: [update({ message })] });

  function upload({ name, mediaType, bytes }) {
    const file_id = `file-${files.size}`;
    files.set(file_id, bytes);
    if (mediaType !== "image/jpeg") return { document: { file_id, file_name: name, mime_type: mediaType } };
    files.set(`${file_id}-small`, bytes.slice(0, 1));
    return { photo: [`${file_id}-small`, file_id].map((id, size) => ({ file_id: id, width: 90 + 1000 * size })) };
  }

  function chatAt(id) {
    const { chat, migratedTo } = chats.get(Number(id)) ?? {};
    if (!chat) throw new Refused("chat not found");
    if (migratedTo)
      throw new Refused("group chat was upgraded to a supergroup chat", 400, { migrate_to_chat_id: migratedTo });
    return chat;
  }

  function messageAt({ chat_id, message_id }, verb) {
    const found = messages.get(`${chatAt(chat_id).id}:${message_id}`);
    if (!found) throw new Refused(`message to ${verb} not found`);
    return found;
  }

  const methods = {
    getMe: () => ({ ...BOT, can_read_all_group_messages: !state.privacy }),
    getChat: ({ chat_id }) => chatAt(chat_id),
    getWebhookInfo: () => state.webhook,
    setWebhook({ url, secret_token, allowed_updates }) {
      if (!url.startsWith("https://")) throw new Refused("bad webhook: An HTTPS URL must be provided for webhook");
      if (!/^[\w-]{1,256}$/.test(secret_token)) throw new Refused("secret token contains unallowed characters");
      state.webhook = { url, allowed_updates, pending_update_count: 0 };
      return true;
    },
    setMyCommands({ commands }) {
      if (!commands.every(({ command, description }) => /^[a-z\d_]{1,32}$/.test(command) && description?.length <= 256))
        throw new Refused("BOT_COMMAND_INVALID");
      state.commands = commands;
      return true;
    },
    sendMessage(parameters) {
      const { chat_id, message_thread_id, reply_parameters: reply } = parameters;
      const chat = chatAt(chat_id);
      const topic = messages.get(`${chat.id}:${message_thread_id}`);
      if (message_thread_id && !topic?.message.forum_topic_created) throw new Refused("message thread not found");
      const parent = messages.get(`${chat.id}:${reply?.message_id}`);
      if (reply && !parent && !reply.allow_sending_without_reply) throw new Refused("message to be replied not found");
      const { text, entities, pings } = read(parameters);
      const { id, thread, message } = store(chat, { from: BOT, text, entities }, parent ?? topic);
      posted.push({ id, thread, text, entities, pings, edits: 0, at: performance.now() });
      return message;
    },
    editMessageText(parameters) {
      const { id, message } = messageAt(parameters, "edit");
      const post = posted.find((candidate) => candidate.id === id);
      if (!post) throw new Refused("message can't be edited");
      const { text, entities, pings } = read(parameters);
      if (JSON.stringify([text, entities]) === JSON.stringify([post.text, post.entities]))
        throw new Refused("message is not modified");
      Object.assign(post, { text, entities, pings, edits: post.edits + 1 });
      return Object.assign(message, { text, entities });
    },
    setMessageReaction(parameters) {
      const { id } = messageAt(parameters, "react");
      const [{ type, emoji }, ...more] = parameters.reaction;
      if (type !== "emoji" || !["👀", "👍", "👌"].includes(emoji) || more.length > 0)
        throw new Refused("REACTION_INVALID");
      if (!reactions.includes(id)) reactions.push(id);
      return true;
    },
    getFile({ file_id }) {
      if (!files.has(file_id)) throw new Refused("invalid file_id");
      if (files.get(file_id).length > MAX_DOWNLOAD_BYTES) throw new Refused("file is too big");
      return { file_id, file_path: `documents/${file_id}` };
    },
  };

  const { url, close } = await serve((request, response, body) => {
    const [, isFile, token, method] = /^(\/file)?\/bot([^/]+)\/(.+)$/.exec(request.url) ?? [];
    try {
      if (token !== TOKEN) throw token ? new Refused("Unauthorized", 401) : new Refused("Not Found", 404);
      const bytes = isFile && files.get(method.replace("documents/", ""));
      if (bytes) return response.writeHead(200, { "content-type": "application/octet-stream" }).end(bytes);
      if (!Object.hasOwn(methods, method)) throw new Refused("Not Found", 404);
      const parameters = request.headers["content-type"] === "application/json" ? JSON.parse(body) : {};
      requests.push({ method, parameters });
      const refusal = refusals.get(method);
      if (refusals.delete(method)) throw refusal;
      const fault = method === "sendMessage" && faults.shift();
      if (fault === "rate-limit") throw new Refused("Too Many Requests: retry after 1", 429, { retry_after: 1 });
      if (fault === "error") throw new Refused("Bad Gateway", 502);
      if (fault === "gone") throw new Refused("Forbidden: bot was kicked from the supergroup chat", 403);
      const result = methods[method](parameters);
      return fault === "drop" ? response.destroy() : json(response, 200, { ok: true, result });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const { code, message, parameters } = error;
      return json(response, code, { ok: false, error_code: code, description: message, parameters });
    }
  });
  state.webhook.url = "https://frontdesk.example/webhooks/telegram";

  return {
    name: "telegram",
    settings: { TELEGRAM_BOT_TOKEN: TOKEN, TELEGRAM_WEBHOOK_SECRET: SECRET, TELEGRAM_API_URL: url },
    people: PEOPLE,
    posted,
    reactions,
    requests,
    refusals,
    state,
    sign,
    update,
    close,
    failNext: (fault) => void faults.push(fault),

    /** Beyond `Service`: `chat`, the sender's formatting as `entities`, and further `fields` of the message. */
    say({
      text: words,
      from = PEOPLE.member,
      mention,
      direct,
      replyTo,
      file,
      chat = CHATS.team,
      entities = [],
      fields,
    }) {
      const user = userOf(from);
      const parent = replyTo && messages.get(replyTo.id);
      const place = parent?.message.chat ?? (direct ? { id: user.id, type: "private", username: user.username } : chat);
      const text = mention ? `@${BOT.username} ${words}` : words;
      const found = [...entities, ...detect(text, entities)];
      const marks = found.length > 0 ? found : undefined;
      const content = file
        ? { ...upload(file), caption: text || undefined, caption_entities: marks }
        : { text: text || undefined, entities: marks };
      return announce(store(place, { from: user, ...content, ...fields }, parent));
    },

    edit({ id, thread }, text) {
      const { message } = messages.get(id);
      Object.assign(message, { text, entities: detect(text), edit_date: message.date + 1 });
      return { id, thread, webhooks: [update({ edited_message: message })] };
    },

    /** Speak in the topic with `replyTo`. */
    openTopic: (name, from = userOf(PEOPLE.member)) =>
      announce(store(CHATS.forum, { from, forum_topic_created: { name, icon_color: 7322096 } })),

    /** Makes the basic group a supergroup, which is public if it gets a username. */
    upgrade(username = undefined) {
      const chat = { ...CHATS.basic, id: -1001000000003, type: "supergroup", username };
      const from = userOf(PEOPLE.member);
      const notices = [
        store(CHATS.basic, { from, migrate_to_chat_id: chat.id }),
        store(chat, { from, migrate_from_chat_id: CHATS.basic.id }),
      ];
      chats.get(CHATS.basic.id).migratedTo = chat.id;
      return { chat, webhooks: notices.flatMap((notice) => announce(notice).webhooks) };
    },
  };
}

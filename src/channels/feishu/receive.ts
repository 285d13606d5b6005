import * as z from "zod";
import type { Incoming, IncomingKind } from "../../core/incoming.ts";
import type { Received, Webhook } from "../channel.ts";
import { BadWebhook } from "../errors.ts";
import { readContent } from "./content.ts";
import { type Event, type Keys, unseal } from "./envelope.ts";
import { keyOf, named, type Place } from "./names.ts";

const id = z.string().min(1);
const word = z.string().catch("");
const User = z.object({ open_id: word }).catch({ open_id: "" });
const MessageEvent = z.object({
  sender: z.object({ sender_id: User, sender_type: z.string(), tenant_key: word }),
  message: z.object({
    message_id: id,
    root_id: word,
    parent_id: word,
    thread_id: word,
    create_time: z.coerce.number().catch(0),
    chat_id: id,
    chat_type: z.string(),
    message_type: z.string(),
    content: z.string(),
    mentions: z.array(z.object({ key: id, id: User, name: word })).nullish(),
  }),
});
const ChatEvent = z.object({ chat_id: id });

const CHANGES = new Map<string, IncomingKind>([
  // A group can hide earlier messages from newcomers, and the event does not say whether this one does.
  ["im.chat.member.user.added_v1", "joined"],
  ["im.chat.member.user.deleted_v1", "readers"],
  ["im.chat.member.bot.added_v1", "readers"],
  ["im.chat.updated_v1", "readers"],
]);

function fromMessage({ header, event }: Event): Incoming {
  const { data } = MessageEvent.safeParse(event);
  if (!data) throw new BadWebhook(400, "The event holds no message.");
  const { sender, message } = data;
  const { message_id, chat_id, parent_id, thread_id, message_type } = message;
  const mentions = (message.mentions ?? []).map((mention) => ({ ...mention, id: mention.id.open_id }));
  const content = readContent({ id: message_id, type: message_type, content: message.content }, mentions);
  const root = message.root_id || message_id;
  const place: Place = { chat: chat_id, message: message_id, root, topic: thread_id, at: message.create_time };
  const openId = sender.sender_id.open_id || "unknown";
  return {
    // One message can come under several event ids.
    key: keyOf(message_id),
    kind: content ? "message" : "unused",
    reason: content ? undefined : `a ${message_type} message that cannot be read`,
    source: named(chat_id),
    readers: message.chat_type === "p2p" ? "direct" : undefined,
    thread: `${named(chat_id)}:${root}`,
    flat: !thread_id,
    replyTo: parent_id ? keyOf(parent_id) : undefined,
    sender: { account: named(openId), name: openId, kind: sender.sender_type === "user" ? "person" : "bot" },
    text: content?.text ?? "",
    attachments: content?.attachments.length ? content.attachments : undefined,
    // `lookUp` takes the last two out again: only it can learn which mention is ours.
    address: {
      ...place,
      mentions: JSON.stringify(mentions),
      sameTenant: sender.tenant_key !== "" && sender.tenant_key === header.tenant_key,
    },
  };
}

function fromOther({ header, event }: Event): Incoming {
  const chat = ChatEvent.safeParse(event).data?.chat_id;
  const change = chat ? CHANGES.get(header.event_type) : undefined;
  const source = named(chat ?? "app");
  return {
    key: `feishu:event:${header.event_id}`,
    kind: change ?? "unused",
    reason: change ? undefined : `${header.event_type} events are not used`,
    source,
    thread: source,
    sender: { account: named("app"), name: "Feishu", kind: "bot" },
    text: "",
    address: chat ? { chat } : {},
  };
}

export function receive(keys: Keys, webhook: Webhook): Received {
  const payload = unseal(keys, webhook);
  if ("challenge" in payload) return { events: [], answer: { challenge: payload.challenge } };
  return {
    events: [payload.header.event_type === "im.message.receive_v1" ? fromMessage(payload) : fromOther(payload)],
  };
}

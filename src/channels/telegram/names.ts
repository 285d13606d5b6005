/** Telegram's chats, messages and people under the ledger's names. */
import type { Incoming, Sender } from "../../core/incoming.ts";
import type { Chat, Content, User } from "./shapes.ts";

/** Message ids count within a chat. */
export const messageKey = (chat: number, message: number): string => `telegram:${chat}:${message}`;

export function messageAt(key: string): { chat_id: number; message_id: number } {
  const [, chat, message] = key.split(":");
  return { chat_id: Number(chat), message_id: Number(message) };
}

/** Anyone can read a group that has a username. Who is in any other group, Telegram does not tell a bot. */
export const sourceOf = (chat: Chat): Pick<Incoming, "source" | "sourceName" | "readers"> => ({
  source: `telegram:${chat.id}`,
  sourceName: chat.title ?? chat.username,
  readers: chat.type === "private" ? "direct" : chat.username ? "public" : "guest",
});

const nameOf = ({ id, first_name, last_name, username }: User): string =>
  [first_name, last_name].filter(Boolean).join(" ") || (username ?? String(id));

/** Anonymous admins and channels share a made-up `from`, so no person can be held to their words. */
export function senderOf(botId: number, { from, sender_chat }: Pick<Content, "from" | "sender_chat">): Sender {
  if (sender_chat || !from)
    return { account: `telegram:${sender_chat?.id ?? "unknown"}`, name: sender_chat?.title ?? "Telegram", kind: "bot" };
  const kind = from.id === botId ? "self" : from.is_bot ? "bot" : "person";
  return { account: `telegram:${from.id}`, name: nameOf(from), kind, colleague: false };
}

/** The built-in chat. Its messages come through the API and its posts are read from the ledger, so nothing travels. */
import type { Incoming } from "../../core/incoming.ts";
import type { Channel } from "../channel.ts";
import { BadWebhook } from "../errors.ts";
import { ledgerOnly } from "../ledger-only.ts";

export const chat: Channel = {
  ...ledgerOnly("chat"),
  receive: () => Promise.reject(new BadWebhook(401, "The built-in chat has no webhook: use POST /api/messages.")),
};

interface Typed {
  account: string;
  /** The sender's own conversation. */
  source: string;
  name: string;
  text: string;
  thread?: string;
  /** The caller's own name for the message, which makes sending it again harmless. */
  key?: string;
}

export function chatMessage({ account, source, name, text, thread, key = crypto.randomUUID() }: Typed): Incoming {
  return {
    key: `${source}:${key}`,
    kind: "message",
    source,
    sourceName: "Built-in chat",
    readers: "direct",
    thread: thread ?? `${source}:${crypto.getRandomValues(new Uint8Array(6)).toHex()}`,
    flat: true,
    sender: { account, name, kind: "person" },
    text,
    to: "us",
    address: {},
  };
}

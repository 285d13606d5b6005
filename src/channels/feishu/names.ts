import type { Address } from "../../core/incoming.ts";

/** A source or an account. */
export const named = (id: string): string => `feishu:${id}`;
export const keyOf = (messageId: string): string => `feishu:message:${messageId}`;
export const idIn = (name: string): string => name.slice(name.lastIndexOf(":") + 1);
export const messagePath = (messageId: unknown): string => `im/v1/messages/${encodeURIComponent(String(messageId))}`;

/** A message's address. `root` is the top of its replies, `topic` is empty outside one, and `at` is in epoch ms. */
export type Place = Address & { chat: string; message: string; root: string; topic: string; at: number };

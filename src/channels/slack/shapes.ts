/** The parts of Slack's objects that are read, and the names that they get here. */
import * as z from "zod";
import type { Sender } from "../../core/incoming.ts";

const text = z.string().nullish();
const flag = z.boolean().nullish();

export const file = z.object({ id: text, name: text, mimetype: text, url_private: text, url_private_download: text });

export const message = z.object({
  ts: z.string(),
  thread_ts: text,
  subtype: text,
  user: text,
  parent_user_id: text,
  bot_id: text,
  username: text,
  text,
  edited: z.object({ ts: text }).nullish(),
  files: z.array(file).nullish(),
  attachments: z.array(z.object({ is_msg_unfurl: flag, author_name: text, text, fallback: text })).nullish(),
  metadata: z.object({ event_type: text, event_payload: z.record(z.string(), z.unknown()).nullish() }).nullish(),
});
export type Message = z.infer<typeof message>;

export const user = z.object({
  id: z.string(),
  team_id: text,
  name: text,
  real_name: text,
  tz: text,
  profile: z.object({ display_name: text }).nullish(),
  enterprise_user: z.object({ teams: z.array(z.string()).nullish() }).nullish(),
  deleted: flag,
  is_bot: flag,
  is_restricted: flag,
  is_ultra_restricted: flag,
  is_stranger: flag,
});
export type User = z.infer<typeof user>;

export const conversation = z.object({
  name: text,
  is_im: flag,
  is_mpim: flag,
  is_private: flag,
  is_shared: flag,
  is_ext_shared: flag,
  is_pending_ext_shared: flag,
});

export const identity = z.object({ user_id: z.string(), user: text, bot_id: text, team_id: text });
export type Identity = z.infer<typeof identity>;

/** This channel's `Address`. */
export type Place = {
  channel: string;
  /** The message. A slash command has none. */
  ts?: string;
  /** The message under which answers go. They stand on their own in a direct conversation. */
  thread?: string;
  /** Who gave a slash command, which can come from where we cannot post. */
  invoker?: string;
  /** Our own user, as the delivery names it. */
  us?: string;
  /** Who began the thread. */
  parent?: string;
};

export const keyOf = (channel: string, ts: string): string => `slack:${channel}:${ts}`;

export const idOf = (account: string): string => account.slice("slack:".length);

export function senderOf({ user, bot_id, username, subtype }: Partial<Message>): Sender {
  const account = `slack:${user ?? bot_id ?? "unknown"}`;
  const isBot = !user || user === "USLACKBOT" || Boolean(bot_id) || subtype === "bot_message";
  return { account, name: username ?? account, kind: isBot ? "bot" : "person" };
}

/** Alerts from other apps often keep all their words in attachments. */
export const textOf = ({ text, attachments, bot_id }: Message): string =>
  text || (bot_id && attachments?.map(({ text, fallback }) => text ?? fallback).join("\n")) || "";

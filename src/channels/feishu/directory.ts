/** Who the bot, a person and a group's readers are. */
import * as z from "zod";
import type { Incoming, Sender } from "../../core/incoming.ts";
import { ServiceError } from "../errors.ts";
import type { Api } from "./api.ts";
import { named } from "./names.ts";

const BOT_KEPT_MS = 3_600_000;
const PERSON_KEPT_MS = 600_000;
/** Short, because only the instance that receives a change of readers hears of it. */
const GROUP_KEPT_MS = 60_000;

const Bot = z.object({ bot: z.object({ open_id: z.string().min(1) }) });
const User = z.object({ data: z.object({ user: z.object({ name: z.string().optional() }) }) });
const Group = z.object({
  data: z.object({ name: z.string().optional(), chat_type: z.string().optional(), external: z.boolean().optional() }),
});

export async function askBotId(api: Api): Promise<string> {
  try {
    return (await api.call(Bot, "GET", "bot/v3/info")).bot.open_id;
  } catch (error) {
    if (!(error instanceof ServiceError)) throw error;
    const mend = error.kind === "never" ? " Add the Bot feature to the app, and publish a version." : "";
    const message = `The Feishu bot's id is unknown, so its mentions cannot be recognised.${mend} ${error.message}`;
    throw new ServiceError("later", message, error.retryAfterMs);
  }
}

export const botId = (api: Api): Promise<string> =>
  api.app.answers.obtain("bot", BOT_KEPT_MS, () => askBotId(api)) as Promise<string>;

/** A colleague is of our tenant and in its directory, which can also list people of partner organisations. */
export async function person(api: Api, openId: string, sameTenant: boolean): Promise<Sender> {
  const path = `contact/v3/users/${encodeURIComponent(openId)}?user_id_type=open_id`;
  const user = (await api.optional(User, path, PERSON_KEPT_MS))?.data.user;
  return { account: named(openId), name: user?.name || openId, kind: "person", colleague: sameTenant && Boolean(user) };
}

const groupPath = (chat: string): string => `im/v1/chats/${encodeURIComponent(chat)}`;

export const forgetGroup = (api: Api, chat: string): boolean => api.app.answers.delete(groupPath(chat));

/** Only a group that the whole organisation can join, and nobody else, is the team's without an admin's word. */
export async function group(api: Api, chat: string): Promise<Pick<Incoming, "readers" | "sourceName">> {
  const found = (await api.optional(Group, groupPath(chat), GROUP_KEPT_MS))?.data;
  const isOpen = found?.chat_type === "public" && found.external === false;
  return { readers: isOpen ? "team" : "guest", sourceName: found?.name || undefined };
}

import type { Incoming } from "../../core/incoming.ts";
import { sameSecret, sha256 } from "../../hashes.ts";
import type { Received, Webhook } from "../channel.ts";
import { BadWebhook } from "../errors.ts";
import { parseWebhook } from "../wire.ts";
import { fromMessage } from "./messages.ts";
import { senderOf, sourceOf } from "./names.ts";
import type { Bot } from "./settings.ts";
import { type Member, Update } from "./shapes.ts";

export async function receive(bot: Bot, { headers, body }: Webhook): Promise<Received> {
  if (!sameSecret(headers.get("x-telegram-bot-api-secret-token") ?? "", bot.secret))
    throw new BadWebhook(401, "The secret token is wrong.");
  const update = parseWebhook(Update, body);
  return { events: [update.message ? fromMessage(bot.id, update.message) : fromOther(bot.id, update)] };
}

const isIn = ({ status, is_member }: Member): boolean => is_member ?? !["left", "kicked"].includes(status);

function fromOther(botId: number, update: Update): Incoming {
  const change = update.chat_member ?? update.my_chat_member;
  const about = change ?? update.edited_message;
  const place = about ? sourceOf(about.chat) : { source: "telegram:bot" };
  const event = {
    ...place,
    // Update ids start again at random after a quiet week, so one alone could be taken for an old update.
    key: `${place.source}:update:${sha256(JSON.stringify(update)).slice(0, 32)}`,
    thread: place.source,
    sender: senderOf(botId, about ?? {}),
    text: "",
    address: {},
  };
  if (update.edited_message) return { ...event, kind: "unused", reason: "an edit" };
  if (change && !isIn(change.old_chat_member) && isIn(change.new_chat_member))
    return { ...event, kind: update.my_chat_member ? "readers" : "joined" };
  const type = Object.keys(update).find((name) => name !== "update_id") ?? "empty";
  return { ...event, kind: "unused", reason: change ? "no new reader" : `an update that is not used: ${type}` };
}

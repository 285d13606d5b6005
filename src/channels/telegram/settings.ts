import * as z from "zod";
import type { ChannelSettings } from "../channel.ts";
import { matching, optional } from "../setting.ts";

const REQUIRED = ["TELEGRAM_BOT_TOKEN", "TELEGRAM_WEBHOOK_SECRET"] as const;

export const telegramSettings = z
  .object({
    TELEGRAM_BOT_TOKEN: matching(/^\d+:[\w-]+$/, "must be the token from BotFather: a number, a colon and a key"),
    TELEGRAM_WEBHOOK_SECRET: matching(/^[\w-]{1,256}$/, "must be 1 to 256 letters, digits, _ or -"),
    TELEGRAM_API_URL: optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
  })
  .superRefine((settings, context) => {
    const missing = REQUIRED.filter((name) => !settings[name]);
    if (missing.length === REQUIRED.length) return;
    for (const name of missing) {
      context.addIssue({ code: "custom", path: [name], message: "is needed with the other Telegram settings" });
    }
  });

export interface Bot {
  /** Its user id, with which its token begins. */
  id: number;
  token: string;
  secret: string;
  apiUrl: string;
}

export function botOf(settings: ChannelSettings): Bot | undefined {
  if (!REQUIRED.some((name) => settings[name])) return undefined;
  const valid = telegramSettings.parse(settings);
  const token = valid.TELEGRAM_BOT_TOKEN ?? "";
  return {
    id: Number.parseInt(token, 10),
    token,
    secret: valid.TELEGRAM_WEBHOOK_SECRET ?? "",
    apiUrl: (valid.TELEGRAM_API_URL ?? "https://api.telegram.org").replace(/\/+$/, ""),
  };
}

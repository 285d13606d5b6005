import * as z from "zod";
import type { ChannelSettings } from "../channel.ts";
import { matching, optional } from "../setting.ts";

const REQUIRED = ["DISCORD_APPLICATION_ID", "DISCORD_PUBLIC_KEY", "DISCORD_BOT_TOKEN"] as const;

export const discordSettings = z
  .object({
    DISCORD_APPLICATION_ID: matching(/^\d+$/, "must be the Application ID, a number"),
    DISCORD_PUBLIC_KEY: matching(/^[\da-f]{64}$/i, "must be the Public Key, 64 hexadecimal digits"),
    DISCORD_BOT_TOKEN: matching(/^[!-~]+$/, 'must be the token alone, without "Bot "'),
    DISCORD_API_URL: optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
  })
  .superRefine((settings, context) => {
    const missing = REQUIRED.filter((name) => !settings[name]);
    if (missing.length === REQUIRED.length) return;
    for (const name of missing) {
      context.addIssue({ code: "custom", path: [name], message: "is needed with the other Discord settings" });
    }
  });

export interface App {
  /** Also the id of its bot user. */
  id: string;
  publicKey: string;
  token: string;
  apiUrl: string;
}

/** Undefined when Discord is off. Throws `ZodError` on settings that `discordSettings` refuses. */
export function appOf(settings: ChannelSettings): App | undefined {
  if (!REQUIRED.some((name) => settings[name])) return undefined;
  const valid = discordSettings.parse(settings);
  return {
    id: valid.DISCORD_APPLICATION_ID ?? "",
    publicKey: valid.DISCORD_PUBLIC_KEY?.toLowerCase() ?? "",
    token: valid.DISCORD_BOT_TOKEN ?? "",
    apiUrl: (valid.DISCORD_API_URL ?? "https://discord.com/api/v10").replace(/\/+$/, ""),
  };
}

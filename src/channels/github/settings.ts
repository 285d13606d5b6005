import { createPrivateKey } from "node:crypto";
import * as z from "zod";
import type { ChannelSettings } from "../channel.ts";
import { optional } from "../setting.ts";

/** GitHub issues PKCS#1 and WebCrypto reads only PKCS#8. Pasting may have turned line breaks into `\n` or spaces. */
export function toPkcs8(pasted: string): string {
  const [, label, base64 = ""] = /-----BEGIN ([A-Z ]+)-----([^-]+)-----END/.exec(pasted) ?? [];
  const lines = base64.replace(/\\[rn]|\s/g, "").replace(/.{1,64}/g, "$&\n");
  const key = createPrivateKey(`-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`);
  if (key.asymmetricKeyType !== "rsa") throw new TypeError("The key is not an RSA key.");
  return key.export({ type: "pkcs8", format: "pem" }).toString();
}

function isKey(pasted: string): boolean {
  try {
    return Boolean(toPkcs8(pasted));
  } catch {
    return false;
  }
}

export const REQUIRED = ["GITHUB_APP_ID", "GITHUB_APP_SLUG", "GITHUB_PRIVATE_KEY", "GITHUB_WEBHOOK_SECRET"] as const;

const url = optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" }));

/** The two addresses do not switch the channel on: GitHub Actions sets both in every job. */
export const githubSettings = z
  .object({
    GITHUB_APP_ID: optional(z.string().trim().regex(/^\d+$/, "must be the App ID, a number")),
    GITHUB_APP_SLUG: optional(
      z
        .string()
        .trim()
        .regex(/^[a-z0-9][\w-]*$/i, "must be the NAME in github.com/apps/NAME"),
    ),
    GITHUB_PRIVATE_KEY: optional(z.string().refine(isKey, "must be the whole text of the App's .pem file")),
    GITHUB_WEBHOOK_SECRET: optional(z.string()),
    GITHUB_CLIENT_ID: optional(z.string().trim()),
    GITHUB_CLIENT_SECRET: optional(z.string().trim()),
    GITHUB_API_URL: url,
    GITHUB_SERVER_URL: url,
  })
  .superRefine((settings, context) => {
    const missing = REQUIRED.filter((name) => !settings[name]);
    if (missing.length === REQUIRED.length) return;
    for (const name of missing) {
      context.addIssue({ code: "custom", path: [name], message: "is needed with the other GitHub settings" });
    }
  });

export const addressesOf = (settings: ChannelSettings): { apiUrl: string; serverUrl: string } => ({
  apiUrl: (settings.GITHUB_API_URL?.trim() || "https://api.github.com").replace(/\/$/, ""),
  serverUrl: (settings.GITHUB_SERVER_URL?.trim() || "https://github.com").replace(/\/$/, ""),
});

import * as z from "zod";

const ENTRY = /^([a-z\d][a-z\d_-]{0,39})=(\S+)$/;
const BASE64_PREFIX = "whsec_";
const MIN_KEY_BYTES = 16;

export interface HookSource {
  name: string;
  key: Buffer;
}

function sourceOf(entry: string): HookSource {
  const [, name = "", secret = ""] = entry.match(ENTRY) ?? [];
  const isBase64 = secret.startsWith(BASE64_PREFIX);
  return { name, key: isBase64 ? Buffer.from(secret.slice(BASE64_PREFIX.length), "base64") : Buffer.from(secret) };
}

export const hookSettings = z.object({
  HOOK_SOURCES: z
    .string()
    .default("")
    .transform((text) => (text.match(/[^\s,]+/g) ?? []).map(sourceOf))
    .refine(
      (sources) => sources.every(({ key }) => key.length >= MIN_KEY_BYTES),
      `takes name=secret, with a name in lower case and a secret of at least ${MIN_KEY_BYTES} bytes`,
    )
    .refine(
      (sources) => new Set(sources.map(({ key }) => key.toString("hex"))).size === sources.length,
      "needs a different secret for each source",
    ),
});

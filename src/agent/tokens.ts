import { Buffer } from "node:buffer";

/** Providers scale an image down to about this, whatever the size of its file. */
const IMAGE_TOKENS = 1600;
/** Prose runs at over 4, code and JSON at 3 to 4. */
const ASCII_CHARS_PER_TOKEN = 3.5;
/** For each byte that UTF-8 needs beyond the first, which brings a Chinese character to about 1.2. */
const TOKENS_PER_EXTRA_BYTE = 0.45;
/** The role markers and punctuation around a message, call or schema. */
const TOKENS_PER_OBJECT = 2;

/** Roughly how many tokens a text, or messages and tools, take up. Errs on the high side for prose and Chinese. */
export function estimateTokens(value: unknown): number {
  return Math.ceil(weigh(value));
}

function weigh(value: unknown): number {
  if (typeof value === "string") {
    return value.length / ASCII_CHARS_PER_TOKEN + (Buffer.byteLength(value) - value.length) * TOKENS_PER_EXTRA_BYTE;
  }
  if (value === null || value === undefined) return 0;
  if (typeof value !== "object") return 1;
  if (Array.isArray(value)) return value.reduce((sum: number, item) => sum + weigh(item), 0);
  if ("type" in value && value.type === "image_url") return IMAGE_TOKENS;
  return Object.entries(value).reduce((sum, [key, item]) => sum + weigh(key) + weigh(item), TOKENS_PER_OBJECT);
}

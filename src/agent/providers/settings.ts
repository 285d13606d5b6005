import * as z from "zod";
import { parsePrices } from "../prices.ts";
import { PROVIDER_NAMES } from "./catalog.ts";

const MAX_STALL_SECONDS = 3600;

/** A blank setting counts as unset. */
const setting = (name: string, rule: string, holds: (value: string) => boolean) =>
  z
    .string()
    .trim()
    .refine((value) => !value || holds(value), `${name} must be ${rule}`)
    .optional();

const model = z.string().trim().optional();
const url = (name: string) =>
  setting(name, "an http(s) URL", (value) => /^https?:$/.test(URL.parse(value)?.protocol ?? ""));
const key = (name: string) => setting(name, "ASCII with no spaces", (value) => /^[!-~]+$/.test(value));
const provider = (name: string) =>
  setting(name, `one of ${PROVIDER_NAMES.join(", ")}`, (value) => PROVIDER_NAMES.some((known) => known === value));

export const modelSettings = z.object({
  OPENAI_BASE_URL: url("OPENAI_BASE_URL"),
  OPENAI_API_KEY: key("OPENAI_API_KEY"),
  MODEL_PROVIDER: provider("MODEL_PROVIDER"),
  WORKER_MODEL: model,
  ROUTER_MODEL: model,
  WATCHDOG_MODEL: model,
  FALLBACK_MODEL: model,
  FALLBACK_BASE_URL: url("FALLBACK_BASE_URL"),
  FALLBACK_API_KEY: key("FALLBACK_API_KEY"),
  FALLBACK_PROVIDER: provider("FALLBACK_PROVIDER"),
  MODEL_PRICES: setting("MODEL_PRICES", "a list of name=input/cached/output, in dollars per million tokens", (value) =>
    Boolean(parsePrices(value)),
  ),
  MODEL_STALL_SECONDS: setting(
    "MODEL_STALL_SECONDS",
    `a number above 0, at most ${MAX_STALL_SECONDS}`,
    (value) => Number(value) > 0 && Number(value) <= MAX_STALL_SECONDS,
  ),
  MODEL_MAX_OUTPUT_TOKENS: setting(
    "MODEL_MAX_OUTPUT_TOKENS",
    "a whole number, 16 or more",
    (value) => Number.isSafeInteger(Number(value)) && Number(value) >= 16,
  ),
});

export type ModelSettings = z.infer<typeof modelSettings>;

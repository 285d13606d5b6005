import type { Usage } from "./types.ts";

/** Dollars per million tokens, which is also millionths of a dollar per token. */
export interface Price {
  input: number;
  cached: number;
  output: number;
  /** For input that is written to the cache, where that costs more than `input`. */
  written?: number;
  /** The rates for a whole call whose input passes `LONG_INPUT_TOKENS`. */
  long?: Price;
}

/** What a provider says that a call used. `input` includes `cached` and `written`. */
export interface Counts {
  input: number;
  cached: number;
  written: number;
  output: number;
  /** Millionths of a dollar, from a provider that bills in its answer. */
  cost?: number;
}

const LONG_INPUT_TOKENS = 272_000;
/** With no price, tokens themselves are charged. */
const BY_TOKENS: Price = { input: 1, cached: 0.1, output: 1 };

function gpt(input: number, cached: number, output: number): Price {
  const long = { input: input * 2, cached: cached * 2, written: input * 2.5, output: output * 1.5 };
  return { input, cached, written: input * 1.25, output, long };
}

const DEEPSEEK_FLASH: Price = { input: 0.3, cached: 0.006, output: 1.2 };
const DEAREST = gpt(10, 1, 50);

/** List prices of late 2026, at peak hours. */
const PRICES = new Map<string, Price>([
  ["gpt-6-astra", DEAREST],
  ["gpt-6-sol", gpt(2, 0.2, 10)],
  ["gpt-6.1-terra", gpt(1, 0.05, 5)],
  ["gpt-6-luna", gpt(0.1, 0.01, 0.5)],
  ["deepseek-flash", DEEPSEEK_FLASH],
  ["deepseek-v4-flash", DEEPSEEK_FLASH],
  ["deepseek-v4-pro", { input: 1.32, cached: 0.044, output: 3.96 }],
  ["@cf/deepseek-ai/deepseek-v4.1-flash-1017", DEEPSEEK_FLASH],
  ["@cf/zai-org/glm-5.3", { input: 1.4, cached: 0.26, output: 4.4 }],
  ["@cf/google/gemma-4-26b-a4b-it", { input: 0.1, cached: 0.1, output: 0.3 }],
  ["@cf/qwen/qwen3.8-27b", { input: 0.45, cached: 0.45, output: 3.2 }],
]);

/** Reads `name=input/cached/output,…`. Undefined if it is malformed. */
export function parsePrices(text: string): Map<string, Price> | undefined {
  const prices = new Map<string, Price>();
  for (const entry of text.split(/[,\n]/).filter((entry) => entry.trim())) {
    const [name, rates = "", ...rest] = entry.split("=").map((part) => part.trim());
    const numbers = rates.split("/").map((rate) => (rate.trim() ? Number(rate) : Number.NaN));
    if (!name || rest.length || numbers.length !== 3) return undefined;
    if (!numbers.every((rate) => Number.isFinite(rate) && rate >= 0)) return undefined;
    const [input, cached, output] = numbers as [number, number, number];
    prices.set(name, { input, cached, output });
  }
  return prices;
}

/** A reseller bills in its answer, so a model of its that is not listed here is reserved for at the dearest rates. */
export function listPrice(model: string, reseller = false): Price | undefined {
  return reseller ? (PRICES.get(model.slice(model.indexOf("/") + 1)) ?? DEAREST) : PRICES.get(model);
}

export function priced(counts: Counts, price: Price | undefined): Usage {
  const { input, cached, written, output } = counts;
  const rates = (input > LONG_INPUT_TOKENS && price?.long) || price || BY_TOKENS;
  const fresh = (input - cached - written) * rates.input + written * (rates.written ?? rates.input);
  const charge = Math.ceil(counts.cost ?? fresh + cached * rates.cached + output * rates.output);
  return { input, cached, output, cost: price ? charge : 0, charge };
}

import { listPrice, type Price, parsePrices } from "../prices.ts";
import type { Prompt } from "../types.ts";
import { PROVIDERS, type Provider, type ProviderName, providerAt, type Weight } from "./catalog.ts";
import type { ModelSettings } from "./settings.ts";
import { bindingClient, type Client, httpClient } from "./transport.ts";

/** Long enough for a model that reasons in silence, or a local one that reads a long prompt. */
const DEFAULT_STALL_SECONDS = 300;
/** Some servers refuse a request whose output limit does not fit in the context window. */
const OUTPUT_TOKENS = { router: 4096, worker: 8192 };
const ROOMY_OUTPUT_TOKENS = { router: 8192, worker: 32_768 };
/** A server that holds one model takes any name. */
const ANY_MODEL = "default";

interface Endpoint {
  name: ProviderName;
  client: Client;
}

/** One model at one endpoint. */
export interface Target {
  client: Client;
  provider: Provider;
  model: string;
  /** Marks its replies, so that reasoning goes back only to the model that wrote it. */
  source: string;
  price: Price | undefined;
  maxOutputTokens: number;
  stallMs: number;
}

function endpoint(url?: string, key?: string, named?: string, ai?: Ai): Endpoint | undefined {
  const name = (named as ProviderName) || (url ? providerAt(url) : key ? "openai" : "workers-ai");
  const baseUrl = url || PROVIDERS[name].url;
  if (baseUrl) return { name, client: httpClient(baseUrl, key) };
  return name === "workers-ai" && ai ? { name, client: bindingClient(ai) } : undefined;
}

/** The models to try for each role, in order. Undefined when none is set. */
export function targetsOf(settings: ModelSettings, ai?: Ai): Record<Prompt["role"], Target[]> | undefined {
  const main = endpoint(settings.OPENAI_BASE_URL, settings.OPENAI_API_KEY, settings.MODEL_PROVIDER, ai);
  if (!main) return undefined;
  const { FALLBACK_BASE_URL: url, FALLBACK_API_KEY: key, FALLBACK_PROVIDER: named, FALLBACK_MODEL } = settings;
  const spare = url || key || named ? endpoint(url, key, named, ai) : FALLBACK_MODEL ? main : undefined;
  const prices = parsePrices(settings.MODEL_PRICES ?? "");

  function target({ name, client }: Endpoint, role: Weight, chosen?: string): Target {
    const provider = PROVIDERS[name];
    const model = chosen || provider.models?.[role] || ANY_MODEL;
    return {
      client,
      provider,
      model,
      source: `${name}:${model}`,
      price: prices?.get(model) ?? listPrice(model, provider.reseller),
      maxOutputTokens:
        Number(settings.MODEL_MAX_OUTPUT_TOKENS) || (provider.roomy ? ROOMY_OUTPUT_TOKENS : OUTPUT_TOKENS)[role],
      stallMs: (Number(settings.MODEL_STALL_SECONDS) || DEFAULT_STALL_SECONDS) * 1000,
    };
  }
  const inOrder = (role: Weight, chosen?: string) => [
    target(main, role, chosen),
    ...(spare ? [target(spare, role, FALLBACK_MODEL)] : []),
  ];
  return {
    router: inOrder("router", settings.ROUTER_MODEL || settings.WORKER_MODEL),
    watchdog: inOrder("router", settings.WATCHDOG_MODEL || settings.ROUTER_MODEL || settings.WORKER_MODEL),
    worker: inOrder("worker", settings.WORKER_MODEL || settings.ROUTER_MODEL),
  };
}

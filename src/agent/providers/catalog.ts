/** The Watchdog's model is treated as the Router's. */
export type Weight = "router" | "worker";

/** How one provider departs from plain Chat Completions. */
export interface Provider {
  /** Recognises it by a base URL's host and port. */
  host?: RegExp;
  url?: string;
  models?: Record<Weight, string>;
  api?: "responses";
  /** Its models have room for a long reply, reasoning included. */
  roomy?: boolean;
  /** It sells other vendors' models as `vendor/name`, and says what each call cost. */
  reseller?: boolean;
  /** It drops the start of a prompt that is too long, and says nothing. */
  truncates?: boolean;
  body?(model: string, conversation: string): object;
  headers?(conversation: string): Record<string, string>;
  /** It takes only a subset of JSON Schema. */
  plainSchemas?: boolean;
  /** What an assistant turn must hold when it has nothing of its own there. */
  turn?: { content?: string; reasoning_content?: string };
  /** What the first call of another model's turn must hold. */
  foreignCall?: object;
}

const both = (model: string) => ({ router: model, worker: model });

const providers = {
  generic: {},
  openai: {
    host: /(^|\.)api\.openai\.com$/,
    url: "https://api.openai.com/v1",
    models: { router: "gpt-6-luna", worker: "gpt-6.1-terra" },
    // Its newer models take tools together with reasoning only there.
    api: "responses",
    roomy: true,
  },
  deepseek: {
    host: /^api\.deepseek\.com$/,
    url: "https://api.deepseek.com",
    models: both("deepseek-flash"),
    roomy: true,
    turn: { content: "", reasoning_content: "" },
  },
  openrouter: {
    host: /(^|\.)openrouter\.ai$/,
    url: "https://openrouter.ai/api/v1",
    models: { router: "openai/gpt-6-luna", worker: "openai/gpt-6.1-terra" },
    roomy: true,
    reseller: true,
    body: (model, conversation) => ({
      session_id: conversation,
      // Claude caches only on request.
      ...(model.includes("anthropic/") && { cache_control: { type: "ephemeral" } }),
    }),
  },
  gemini: {
    host: /^generativelanguage\.googleapis\.com$/,
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    models: both("gemini-3.8-flash"),
    roomy: true,
    plainSchemas: true,
    foreignCall: { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } },
  },
  "workers-ai": {
    host: /^api\.cloudflare\.com$/,
    models: both("@cf/deepseek-ai/deepseek-v4.1-flash-1017"),
    roomy: true,
    headers: (conversation) => ({ "x-session-affinity": conversation }),
    turn: { content: "" },
  },
  ollama: { host: /:11434$/, url: "http://127.0.0.1:11434/v1", truncates: true },
  "llama.cpp": { url: "http://127.0.0.1:8080/v1", body: () => ({ parallel_tool_calls: true }) },
} satisfies Record<string, Provider>;

export type ProviderName = keyof typeof providers;
export const PROVIDERS: Record<ProviderName, Provider> = providers;
export const PROVIDER_NAMES = Object.keys(providers) as ProviderName[];

export function providerAt(url: string): ProviderName {
  const { host } = new URL(url);
  return PROVIDER_NAMES.find((name) => PROVIDERS[name].host?.test(host)) ?? "generic";
}

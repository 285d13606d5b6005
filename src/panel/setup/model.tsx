import type { JSX } from "preact";
import { SettingsForm, type StepProps, type Values } from "./settings-form.tsx";

const PROVIDERS = {
  "": "OpenAI, or the server at the base URL",
  deepseek: "DeepSeek",
  openrouter: "OpenRouter",
  gemini: "Gemini",
  ollama: "Ollama",
  "llama.cpp": "llama.cpp",
};

export function ModelStep(props: StepProps): JSX.Element {
  const { hasWorkersAi, settings } = props.setUp;
  /** Another provider never gets the last one's key, nor the last one's server the new key. */
  const complete = (changes: Values): Values => ({
    ...(("MODEL_PROVIDER" in changes || "OPENAI_BASE_URL" in changes) && { OPENAI_API_KEY: "" }),
    ...("MODEL_PROVIDER" in changes && settings.OPENAI_BASE_URL?.from === "stored" && { OPENAI_BASE_URL: "" }),
    ...changes,
  });
  const isOnWorkersAi =
    hasWorkersAi && !["MODEL_PROVIDER", "OPENAI_BASE_URL", "OPENAI_API_KEY"].some((name) => settings[name]?.from);
  return (
    <>
      <p>
        {isOnWorkersAi && "It runs on Workers AI, billed to your Cloudflare account, until you give another provider. "}
        Any OpenAI-compatible server will do if its model can call tools. A new model is tried before it is saved.
      </p>
      <SettingsForm
        {...props}
        complete={complete}
        entries={[
          { name: "MODEL_PROVIDER", label: "Provider", options: PROVIDERS },
          { name: "OPENAI_API_KEY", label: "API key" },
          { name: "WORKER_MODEL", label: "Worker model", hint: "A strong one. Empty for the provider's default." },
          {
            name: "ROUTER_MODEL",
            label: "Router model",
            hint: "A light, quick one. Empty for the same or the default.",
          },
          { name: "WATCHDOG_MODEL", label: "Watchdog model", hint: "Empty for the Router's." },
          { name: "OPENAI_BASE_URL", label: "Base URL", hint: "Only for a server that is not listed." },
        ]}
      />
    </>
  );
}

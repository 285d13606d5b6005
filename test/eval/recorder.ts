// Stands between the product and the model that the settings name, and keeps every exchange.
import http from "node:http";
import https from "node:https";
import { pipeline } from "node:stream/promises";
import { PROVIDERS, providerAt } from "../../src/agent/providers/catalog.ts";
import { modelSettings } from "../../src/agent/providers/settings.ts";
import { json, serve } from "../support/serve.ts";

/** The longest that the product allows, for a slow model or an answer typed by hand. */
const STALL_SECONDS = "3600";

/** The usual settings, with no fallback, since a run measures one model for each role. */
export function modelIn(environment) {
  const { data, error } = modelSettings.safeParse(environment);
  if (error) throw new Error(error.issues[0].message);
  const { OPENAI_BASE_URL: given, OPENAI_API_KEY: key, MODEL_PROVIDER: named } = data;
  const provider = named || (given ? providerAt(given) : key && "openai");
  const url = given || PROVIDERS[provider]?.url;
  if (!url) throw new Error("No model is set. Set OPENAI_API_KEY, or OPENAI_BASE_URL for another provider.");
  const names = Object.keys(modelSettings.shape).filter((name) => !name.startsWith("FALLBACK_"));
  const settings = Object.fromEntries(names.map((name) => [name, data[name] ?? ""]));
  settings.MODEL_STALL_SECONDS ||= STALL_SECONDS;
  return { url: new URL(url), provider, settings: { ...settings, MODEL_PROVIDER: provider } };
}

const roleOf = ({ tools = [] }) =>
  tools.some((tool) => (tool.function ?? tool).name === "open_ticket") ? "router" : "worker";

/**
 * While `measured` names a role, its requests go to the model. Any other goes to the stand-in in `scripted`, or with
 * none is left waiting.
 */
export async function startRecorder(model, measured) {
  const recorder = { measured, scripted: undefined, exchanges: [] };
  const { url, close } = await serve(async ({ url: path, headers: { host: _, ...headers } }, response, bytes) => {
    const request = JSON.parse(bytes);
    const role = roleOf(request);
    if (role === recorder.measured) {
      const exchange = { request, status: undefined, reply: "", ms: undefined };
      const start = performance.now();
      recorder.exchanges.push(exchange);
      await forward(new URL(path, model.url), headers, bytes, response, exchange);
      exchange.ms = Math.round(performance.now() - start);
    } else if (recorder.scripted) {
      const { url, settings } = recorder.scripted;
      const target = url + path.match(/\/(chat\/completions|responses)$/)[0];
      const authorization = `Bearer ${settings.OPENAI_API_KEY}`;
      await forward(new URL(target), { authorization }, JSON.stringify({ ...request, model: role }), response, {});
    }
  });
  return Object.assign(recorder, { close, settings: { ...model.settings, OPENAI_BASE_URL: url + model.url.pathname } });
}

/** Not `fetch`, which gives up on a server that is silent for five minutes. */
async function forward(url, headers, body, response, exchange) {
  const options = { method: "POST", headers: { ...headers, "accept-encoding": "identity" }, agent: false };
  const sent = (url.protocol === "https:" ? https : http).request(url, options);
  response.on("close", () => sent.destroy());
  try {
    const answer = await new Promise((resolve, reject) => sent.on("response", resolve).on("error", reject).end(body));
    exchange.status = answer.statusCode;
    answer.setEncoding("utf8").on("data", (text) => (exchange.reply += text));
    await pipeline(answer, response.writeHead(answer.statusCode, answer.headers));
  } catch (error) {
    exchange.status ??= error.code;
    if (!response.headersSent) json(response, 502, { error: { message: error.message } });
  }
}

import { json, serve } from "../support/serve.ts";
import { chatEvents, errorBody, MODES } from "./model-modes.ts";
import { responseEvents, toChatBody } from "./model-responses.ts";
import { refusalOf } from "./model-rules.ts";

/**
 * A model provider whose answers come from `script(body, call)`, sync or async; `body` is in Chat Completions shape.
 *
 * An answer is `{content?, calls?: [{tool, args, id?}], usage?, finish?}`. `args` may be raw text; `usage` is
 * `{input, cached, output}`, the same under Chat Completions' names, or null for none; `finish` may be "length".
 * A fault is `{status, message, headers?}` or `{fault: "cut" | "stall" | "error-in-stream"}`.
 *
 * Options: `mode` (a key of MODES), `contextTokens` (at four bytes a token) and `images`; the last two can be changed
 * later on the result. A request that the provider would refuse never reaches the script or `calls`: it is kept in
 * `rejected` as `{reason, body}`. What the script throws is kept in `errors`.
 */
export async function startModel(script, { mode = "generic", contextTokens = Infinity, images = true } = {}) {
  const traits = MODES[mode];
  if (!traits) throw new Error(`No such mode: ${mode}`);
  const model = { script, contextTokens, images, calls: [], rejected: [] };
  const path = traits.responses ? "/v1/responses" : "/v1/chat/completions";
  /** The reasoning that went out with each turn, by model and first call id. */
  const issued = new Map();

  const { url, close, errors } = await serve(async (request, response, bytes) => {
    const at = performance.now();
    const fail = (status, message, headers) => json(response, status, errorBody(mode, status, message), headers);
    if (request.method !== "POST" || request.url !== path) return fail(404, "Not found");
    if (traits.key && request.headers.authorization !== "Bearer model-key") return fail(...traits.key);
    const text = bytes.toString();
    const raw = JSON.parse(text);
    const body = traits.responses ? toChatBody(raw) : raw;
    const tokens = countTokens(text);
    const refusal = refusalOf({ body, raw, text, tokens, traits, issued, model });
    if (refusal) {
      model.rejected.push({ reason: refusal.reason, body });
      return fail(refusal.status, refusal.reason);
    }

    const call = { at, endedAt: undefined, body, raw, headers: request.headers, answer: undefined, aborted: false };
    const serial = model.calls.push(call);
    response.on("close", () => {
      call.aborted = call.endedAt === undefined;
      call.endedAt ??= performance.now();
    });
    const answer = (await model.script(body, call)) ?? {};
    call.answer = answer;
    if (call.aborted) return;
    if (answer.fault !== "stall") call.endedAt = performance.now();
    if (answer.status) return fail(answer.status, answer.message ?? "Failed", answer.headers);

    const turn = toTurn(answer, serial, Math.min(tokens, model.contextTokens));
    if (turn.calls.length) issued.set(`${body.model} ${turn.calls[0].id}`, turn.thought);
    const events = traits.responses ? responseEvents(turn) : chatEvents(turn, traits, body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    if (!answer.fault) return response.end(frames(events) + (traits.responses ? "" : "data: [DONE]\n\n"));
    response.write(frames(events.slice(0, 2)));
    if (answer.fault === "cut") response.end();
    if (answer.fault === "error-in-stream") response.end(frames([traits.streamError]));
  });

  const settings = {
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_KEY: "model-key",
    ROUTER_MODEL: "router",
    WORKER_MODEL: "worker",
    WATCHDOG_MODEL: "watchdog",
    ...(mode !== "generic" && { MODEL_PROVIDER: mode }),
  };
  return Object.assign(model, { url: `${url}/v1`, settings, errors, close });
}

const frames = (events) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`).join("");

/** An image counts as a thousand tokens, whatever its size. */
const countTokens = (text) => Math.ceil(Buffer.byteLength(text.replace(/"data:image\/[^"]*"/g, "x".repeat(4000))) / 4);

function toTurn({ content = null, calls = [], usage = {}, finish }, serial, tokens) {
  return {
    serial,
    content,
    thought: `thought ${serial}`,
    finish: finish ?? (calls.length ? "tool_calls" : "stop"),
    calls: calls.map(({ tool, args = {}, id }, index) => ({
      id: id ?? `call_${serial}_${index}`,
      name: tool,
      arguments: typeof args === "string" ? args : JSON.stringify(args),
    })),
    usage: usage && {
      input: usage.input ?? usage.prompt_tokens ?? tokens,
      cached: usage.cached ?? usage.prompt_tokens_details?.cached_tokens ?? 0,
      output: usage.output ?? usage.completion_tokens ?? 10,
      cost: usage.cost,
    },
  };
}

import OpenAI, { APIError, type ClientOptions } from "openai";
import { Stream } from "openai/streaming";
import { ModelError } from "../types.ts";

/** Keep-alive comments hold off the stall limit, but not for ever. */
const MAX_CALL_MS = 3_600_000;
/** Each streamed token comes in some 300 bytes of wrapping. */
const MAX_STREAM_BYTES = 32 * 2 ** 20;

export class Client extends OpenAI {
  constructor(options: ClientOptions) {
    super({ maxRetries: 0, timeout: MAX_CALL_MS, logLevel: "off", organization: null, project: null, ...options });
  }

  /** The SDK keeps only a body's `error`. Gemini wraps that in an array, and Workers AI has other fields. */
  protected override makeStatusError(status: number, body: object, text: string | undefined, headers: Headers) {
    const first = Array.isArray(body) ? body[0] : body;
    return new APIError(status, first?.error ?? first, text, headers);
  }
}

export function httpClient(url: string, key?: string): Client {
  const baseURL = url.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, "");
  return new Client({ baseURL, apiKey: key || "unused", defaultHeaders: key ? {} : { authorization: null } });
}

type Run = (model: string, inputs: object, options: AiOptions) => Promise<unknown>;

/** The binding's raw response is a Chat Completions stream, so it can stand where `fetch` does. */
export function bindingClient(ai: Ai): Client {
  return new Client({
    baseURL: "https://workers-ai.invalid",
    apiKey: "unused",
    fetch: async (_url, init) => {
      const { model, ...inputs } = JSON.parse(String(init?.body));
      const extraHeaders = Object.fromEntries(
        [...new Headers(init?.headers)].filter(([name]) => name.startsWith("x-session")),
      );
      const options = { returnRawResponse: true, extraHeaders, signal: init?.signal ?? undefined };
      return (await (ai.run as Run).call(ai, model, inputs, options)) as Response;
    },
  });
}

interface Call {
  path: string;
  body: object;
  headers?: Record<string, string>;
  stallMs: number;
  signal?: AbortSignal;
}

/**
 * Posts a request and yields the events of its answer. The SDK's timeout ends with the headers and its parser hides
 * comments, so the stall limit watches the bytes in between.
 */
export async function* events<Event>(client: Client, call: Call): AsyncGenerator<Event> {
  call.signal?.throwIfAborted();
  const stop = new AbortController();
  const forward = () => stop.abort(call.signal?.reason);
  const stall = () => stop.abort(new ModelError("outage", "The model stopped answering."));
  const deadline = Date.now() + MAX_CALL_MS;
  let timer = setTimeout(stall, call.stallMs);
  let bytes = 0;
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      clearTimeout(timer);
      if (stop.signal.aborted) return;
      timer = setTimeout(stall, call.stallMs);
      bytes += chunk.byteLength;
      if (Date.now() > deadline) stall();
      else if (bytes > MAX_STREAM_BYTES) stop.abort(new ModelError("rejected", "The model's reply did not end."));
      else controller.enqueue(chunk);
    },
  });
  call.signal?.addEventListener("abort", forward);
  try {
    const { body, headers } = call;
    const response = await client.post(call.path, { body, headers, stream: true, signal: stop.signal }).asResponse();
    const watched = new Response(response.body?.pipeThrough(watch, { signal: stop.signal }), response);
    if (response.headers.get("content-type")?.startsWith("application/json")) {
      const whole = await watched.json<{ error?: object }>();
      if (whole.error) throw new APIError(undefined, whole.error, undefined, response.headers);
      yield whole as Event;
    } else {
      yield* Stream.fromSSEResponse<Event>(watched, new AbortController(), client);
    }
    stop.signal.throwIfAborted();
  } catch (error) {
    throw stop.signal.aborted ? stop.signal.reason : error;
  } finally {
    clearTimeout(timer);
    call.signal?.removeEventListener("abort", forward);
  }
}

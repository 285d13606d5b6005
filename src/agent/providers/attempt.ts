import { createHash } from "node:crypto";
import { type Counts, priced } from "../prices.ts";
import { estimateTokens } from "../tokens.ts";
import { ModelError, type Prompt, type Reply, type Usage } from "../types.ts";
import * as chat from "./chat.ts";
import { classify } from "./errors.ts";
import { historyFor, type Turn, textOf, wellFormed } from "./history.ts";
import { type Draft, toReply } from "./reply.ts";
import * as responses from "./responses.ts";
import type { Target } from "./targets.ts";
import { events } from "./transport.ts";

/** No estimate is off by this much, so a server that counted less has dropped part of the prompt. */
const TRUNCATED_BELOW_SHARE = 0.4;
/** Ollama's smallest window; a shorter count cannot come from a full one. */
const TRUNCATED_FROM_TOKENS = 1024;

/** One request to one model. Throws `ModelError`, or the signal's reason. */
export async function attempt(target: Target, prompt: Prompt): Promise<{ reply: Reply; usage: Usage }> {
  const { provider, client, stallMs, source } = target;
  const api = provider.api ? responses : chat;
  const history = historyFor(source, prompt.messages);
  // A digest fits every provider's limits on a cache key, and tells it nothing.
  const conversation = createHash("sha256").update(prompt.conversation).digest("base64url");
  const body = api.request(target, history, { role: prompt.role, tools: wellFormed(prompt.tools), conversation });
  const call = { path: api.path, body, headers: provider.headers?.(conversation), stallMs, signal: prompt.signal };
  const draft = await api.read(events<never>(client, call), target).catch((error: unknown) => {
    prompt.signal?.throwIfAborted();
    throw classify(error, prompt);
  });
  const counts = settle(draft, () => estimateTokens([history, prompt.tools]));
  if (provider.truncates && wasTruncated(history, counts.input)) {
    throw new ModelError("overflow", "Ollama dropped part of the request. Set OLLAMA_CONTEXT_LENGTH to 64000 or more.");
  }
  return { reply: toReply(draft, source), usage: priced(counts, target.price) };
}

/** Images and reasoning are left out, since a model may spend few tokens on them or none. */
function wasTruncated(history: Turn[], counted: number): boolean {
  const sent = history.map((turn) => [textOf(turn.content), turn.role === "assistant" ? turn.tool_calls : undefined]);
  return counted >= TRUNCATED_FROM_TOKENS && counted < estimateTokens(sent) * TRUNCATED_BELOW_SHARE;
}

/** Estimates what the provider left out, and keeps the rest consistent, since caps rest on it. */
function settle({ counts = {}, text, calls, kept }: Draft, estimateInput: () => number): Counts {
  const count = (value = 0) => (Number.isFinite(value) && value > 0 ? Math.ceil(value) : 0);
  const input = count(counts.input) || estimateInput();
  const cached = Math.min(count(counts.cached), input);
  return {
    input,
    cached,
    written: Math.min(count(counts.written), input - cached),
    output: count(counts.output) || estimateTokens([text, calls, kept]),
    cost: counts.cost === 0 ? 0 : count(counts.cost) || undefined,
  };
}

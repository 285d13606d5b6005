import type { Counts } from "../prices.ts";
import type { Reply, ToolCall } from "../types.ts";

/** At three bytes a character, this fits one row of a Durable Object's storage. */
export const MAX_REPLY_CHARS = 500_000;
/** How much of the text of a reply past that limit is kept. */
const OVERSIZE_KEPT_CHARS = 20_000;
export const MAX_CALLS = 128;
const MAX_NAME_CHARS = 64;
const MAX_ID_CHARS = 2048;
/** Not JSON, so a call with these arguments is never run, and the model reads why. */
export const CUT_OFF = "[cut off at the output limit]";

export interface KeptCall extends ToolCall {
  /** Gemini's thought signature. */
  extra_content?: unknown;
}

/** A Reply as it is stored. */
export interface KeptReply extends Reply {
  tool_calls?: KeptCall[];
  /** The `Target.source` that wrote it. */
  source?: string;
  /** What that model wants back, under its own names. */
  kept?: Record<string, unknown>;
}

/** What was read from a stream, not yet trusted. */
export interface Draft {
  text: string;
  calls: KeptCall[];
  kept: Record<string, unknown>;
  /** A limit or a filter ended it, not the model. */
  cut: boolean;
  counts?: Partial<Counts>;
}

export function toReply(draft: Draft, source: string): KeptReply {
  const { text, calls, kept, cut } = JSON.stringify(draft).length > MAX_REPLY_CHARS ? shrink(draft) : draft;
  const ids = new Set<string>();
  const tool_calls = calls.slice(0, MAX_CALLS).map((call, index): KeptCall => {
    const usable = call.id && call.id.length <= MAX_ID_CHARS && !ids.has(call.id);
    const id = usable ? call.id : `call_${crypto.randomUUID().slice(-12)}`;
    ids.add(id);
    // Even arguments that parse may be partial: some servers close the brackets.
    const partial = cut && index === calls.length - 1;
    const name = call.function.name.slice(0, MAX_NAME_CHARS);
    return { ...call, id, function: { name, arguments: partial ? CUT_OFF : call.function.arguments.trim() || "{}" } };
  });
  const content = cut && !calls.length ? `${text}\n${CUT_OFF}`.trimStart() : text;
  return {
    role: "assistant",
    content: content.trim() ? content.toWellFormed() : null,
    ...(tool_calls.length > 0 && { tool_calls }),
    source,
    ...(Object.keys(kept).length > 0 && { kept }),
  };
}

function shrink({ text, calls }: Draft): Draft {
  const first = calls.slice(0, 1).map(({ extra_content, ...call }) => call);
  return { text: text.slice(0, OVERSIZE_KEPT_CHARS), calls: first, kept: {}, cut: true };
}

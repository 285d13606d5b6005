import type { Message } from "../types.ts";
import type { KeptCall, KeptReply } from "./reply.ts";

const EMPTY = "(empty)";
const SHOWN_ARGUMENT_CHARS = 500;
/** The ids that every provider takes. */
const PORTABLE_ID = /^[\w-]{1,40}$/;

export type Turn = KeptReply | Exclude<Message, { role: "assistant" }>;

/**
 * Makes a transcript acceptable to the model `source`, whatever was said in it and by which model. Each message
 * depends only on those before it, so a longer transcript extends a shorter one's request and caches hit.
 */
export function historyFor(source: string, messages: Message[]): Turn[] {
  const used = new Set<string>();
  let renamed = new Map<string, string>();

  function mend(reply: KeptReply, at: number): KeptReply {
    const own = reply.source === source;
    renamed = new Map();
    const calls = reply.tool_calls?.map((call, index): KeptCall => {
      let id = own || PORTABLE_ID.test(call.id) ? call.id : `call_${at}_${index}`;
      for (let n = 0; used.has(id); n++) id = `call_${at}_${index}_${n}`;
      used.add(id);
      renamed.set(call.id, id);
      const name = call.function.name.replace(/[^\w-]/g, "_") || "unnamed";
      const signed = own && call.extra_content ? { extra_content: call.extra_content } : {};
      return { id, type: "function", function: { name, arguments: asObject(call.function.arguments) }, ...signed };
    });
    const said = textOf(reply.content);
    return {
      role: "assistant",
      content: said.trim() ? said : calls?.length ? null : EMPTY,
      ...(calls?.length && { tool_calls: calls }),
      ...(own && { kept: reply.kept }),
    };
  }

  return wellFormed(messages).map((message, at) => {
    if (message.role === "assistant") return mend(message as KeptReply, at);
    if (message.role !== "tool") return message.content?.length ? message : { ...message, content: EMPTY };
    const tool_call_id = renamed.get(message.tool_call_id) ?? message.tool_call_id;
    return { role: "tool", tool_call_id, content: textOf(message.content) || EMPTY };
  });
}

export function textOf(content: Message["content"]): string {
  if (!Array.isArray(content)) return content ?? "";
  return content.map((part) => (part.type === "text" ? part.text : "")).join("");
}

/** Text cut through an emoji holds half a surrogate pair, which providers' JSON parsers refuse. */
export function wellFormed<Value>(value: Value): Value {
  if (typeof value === "string") return value.toWellFormed() as Value;
  if (Array.isArray(value)) return value.map(wellFormed) as Value;
  if (typeof value !== "object" || value === null) return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = wellFormed(copy[key]);
  return copy;
}

/** Many servers parse past calls' arguments to fill a chat template. */
function asObject(text: string): string {
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === "object" && value !== null && !Array.isArray(value)) {
      return /\\ud[89a-f]/i.test(text) ? JSON.stringify(wellFormed(value)) : text;
    }
  } catch {}
  return JSON.stringify({ invalid_arguments: text.slice(0, SHOWN_ARGUMENT_CHARS).toWellFormed() });
}

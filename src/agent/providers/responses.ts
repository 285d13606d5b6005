import { APIError } from "openai";
import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import type { Prompt } from "../types.ts";
import { cutShort } from "./errors.ts";
import { type Turn, textOf } from "./history.ts";
import { type Draft, type KeptCall, type KeptReply, MAX_CALLS } from "./reply.ts";
import type { Target } from "./targets.ts";

/** These have no reasoning, and refuse a request to include it. */
const PLAIN_MODEL = /^(ft:)?(gpt-[34]|chatgpt)|-chat/;

export const path = "/responses";

export function request(
  { model, maxOutputTokens }: Target,
  history: Turn[],
  { tools, conversation }: Omit<Prompt, "messages">,
): ResponseCreateParamsStreaming {
  return {
    model,
    input: history.flatMap(toItems),
    // Strict is the default here, and would make every optional argument required.
    tools: tools.map((tool) => ({ type: "function", parameters: null, ...tool.function, strict: false })),
    max_output_tokens: maxOutputTokens,
    prompt_cache_key: conversation,
    store: false,
    include: PLAIN_MODEL.test(model) ? [] : ["reasoning.encrypted_content"],
    stream: true,
  };
}

function toItems(turn: Turn): ResponseInputItem[] {
  if (turn.role === "assistant") return replay(turn);
  if (turn.role === "tool")
    return [{ type: "function_call_output", call_id: turn.tool_call_id, output: textOf(turn.content) }];
  if (turn.role !== "user") return [{ role: "system", content: textOf(turn.content) }];
  if (typeof turn.content === "string") return [{ role: "user", content: turn.content }];
  const content = turn.content.map(
    (part): ResponseInputContent =>
      part.type === "image_url"
        ? { type: "input_image", image_url: part.image_url.url, detail: part.image_url.detail ?? "auto" }
        : { type: "input_text", text: textOf([part]) },
  );
  return [{ role: "user", content }];
}

/** A reasoning item must be followed by the item that followed it, so a model's own output goes back in order. */
function replay({ content, tool_calls = [], kept }: KeptReply): ResponseInputItem[] {
  const calls = tool_calls.map((call) => ({ type: "function_call" as const, call_id: call.id, ...call.function }));
  const output = kept?.output as ResponseInputItem[] | undefined;
  if (!output) return [...(content ? [{ role: "assistant" as const, content }] : []), ...calls];
  return output.map((item) => (item.type === "function_call" ? { ...item, ...calls.shift() } : item));
}

export async function read(events: AsyncIterable<ResponseStreamEvent>): Promise<Draft> {
  const items: ResponseOutputItem[] = [];
  let response: Response | undefined;
  for await (const event of events) {
    if (event.type === "response.output_item.done") items.push(event.item);
    else if (event.type === "response.completed" || event.type === "response.incomplete") response = event.response;
    else if (event.type === "response.failed")
      throw new APIError(undefined, event.response.error ?? {}, undefined, undefined);
  }
  if (!response) throw cutShort();
  const { usage, status } = response;
  const output = response.output?.length ? response.output : items;
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  const text = parts.map((part) => (part.type === "output_text" ? part.text : part.refusal)).join("\n\n");
  const calls = output
    .filter((item) => item.type === "function_call")
    .map(
      (call): KeptCall => ({
        id: call.call_id,
        type: "function",
        function: { name: call.name, arguments: call.arguments },
      }),
    );
  const cut = status === "incomplete";
  const replayable =
    !cut && (text.trim() || calls.length) && calls.length <= MAX_CALLS && output.at(-1)?.type !== "reasoning";
  return {
    text,
    calls,
    cut,
    // Arguments are stored once, in the reply's calls.
    kept: replayable ? { output: output.map((item) => ("arguments" in item ? { ...item, arguments: "" } : item)) } : {},
    counts: {
      input: usage?.input_tokens,
      cached: usage?.input_tokens_details?.cached_tokens,
      written: usage?.input_tokens_details?.cache_write_tokens,
      output: usage?.output_tokens,
    },
  };
}

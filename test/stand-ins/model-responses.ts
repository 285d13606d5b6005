const toPart = (part) =>
  part.type === "input_image"
    ? { type: "image_url", image_url: { url: part.image_url } }
    : { type: "text", text: part.text };

/** A Responses request in Chat Completions shape. A turn's reasoning item becomes its `encrypted_content`. */
export function toChatBody({ model, input, tools = [], stream, max_output_tokens }) {
  const messages = [];
  const turn = () => {
    if (messages.at(-1)?.role !== "assistant") messages.push({ role: "assistant", content: null });
    return messages.at(-1);
  };
  for (const item of input) {
    const { type, role, content } = item;
    if (type === "reasoning") turn().encrypted_content = item.encrypted_content;
    else if (type === "function_call_output")
      messages.push({ role: "tool", tool_call_id: item.call_id, content: item.output });
    else if (type === "function_call") {
      const call = { id: item.call_id, type: "function", function: { name: item.name, arguments: item.arguments } };
      turn().tool_calls = [...(turn().tool_calls ?? []), call];
    } else if (role === "assistant") turn().content = content.map?.((part) => part.text).join("") ?? content;
    else messages.push({ role, content: content.map?.(toPart) ?? content });
  }
  const specs = tools.map(({ type, strict, ...spec }) => ({ type, function: spec }));
  return { model, messages, stream, max_tokens: max_output_tokens, ...(specs.length > 0 && { tools: specs }) };
}

export function responsesRefusal({ input, prompt_cache_key = "", store, include }) {
  if (prompt_cache_key.length > 64) return "prompt_cache_key is too long";
  if (store === false && !include?.includes("reasoning.encrypted_content")) return "Reasoning could not be replayed";
  const orphan = input.find(
    ({ type, id }, at) => type === "reasoning" && !input[at + 1]?.id?.includes(`_${id.slice("rs_".length)}_`),
  );
  return orphan && `Item '${orphan.id}' of type 'reasoning' was provided without its required following item.`;
}

export function responseEvents({ serial, content, calls, thought, finish, usage }) {
  const text = [{ type: "output_text", text: content, annotations: [] }];
  const output = [
    { type: "reasoning", id: `rs_${serial}`, summary: [], encrypted_content: thought },
    ...(content
      ? [{ type: "message", id: `msg_${serial}_0`, role: "assistant", status: "completed", content: text }]
      : []),
    ...calls.map(({ id, ...call }, index) => ({
      type: "function_call",
      id: `fc_${serial}_${index}`,
      call_id: id,
      ...call,
    })),
  ];
  const status = finish === "length" ? "incomplete" : "completed";
  const counts = usage && {
    input_tokens: usage.input,
    input_tokens_details: { cached_tokens: usage.cached },
    output_tokens: usage.output,
  };
  return [
    { type: "response.created", response: { status: "in_progress", output: [] } },
    ...output.map((item, output_index) => ({ type: "response.output_item.done", output_index, item })),
    { type: `response.${status}`, response: { status, output, usage: counts } },
  ];
}

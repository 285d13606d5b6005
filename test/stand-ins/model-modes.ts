const halves = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const thinking = (name) => (thought) => halves(thought).map((piece) => ({ [name]: piece }));
const usageOf = ({ input, output }) => ({
  prompt_tokens: input,
  completion_tokens: output,
  total_tokens: input + output,
});

const generic = {
  overflow: [400, "This model's maximum context length is exceeded. Please reduce the length of the messages."],
  image: [400, "This model does not support image input."],
  streamError: { error: { message: "The server had an error", type: "server_error" } },
  think: () => [],
  /** The chunks after the one with the finish reason. */
  tail: (usage) => [
    { choices: [], usage: { ...usageOf(usage), prompt_tokens_details: { cached_tokens: usage.cached } } },
  ],
  /** Why a past turn's reasoning is refused; `thought` is what this model sent with that turn, if it was its own. */
  replay: (message) => ["reasoning_content", "reasoning_details"].find((name) => name in message),
  fields: [],
};
const hosted = { ...generic, key: [401, "Incorrect API key provided"] };
const optional = (name) => (message, thought) => thought && name in message && message[name] !== thought && name;

/** What sets each provider apart. */
export const MODES = {
  generic,
  openai: {
    ...hosted,
    responses: true,
    overflow: [400, "Your input exceeds the context window of this model."],
    streamError: {
      type: "response.failed",
      response: { status: "failed", error: { code: "server_error", message: "Failed" } },
    },
    replay: ({ encrypted_content }, thought) => encrypted_content !== thought && "reasoning item",
    fields: ["encrypted_content"],
  },
  deepseek: {
    ...hosted,
    image: [400, "Failed to deserialize the JSON body: unknown variant `image_url`, expected `text`"],
    think: thinking("reasoning_content"),
    tail: (usage) => [{ choices: [], usage: { ...usageOf(usage), prompt_cache_hit_tokens: usage.cached } }],
    replay: ({ reasoning_content: given }, thought) =>
      (typeof given !== "string" || (thought && given !== thought)) && "reasoning_content",
    fields: ["reasoning_content"],
  },
  openrouter: {
    ...hosted,
    image: [404, "No endpoints found that support image input"],
    streamError: {
      error: { code: 502, message: "Provider disconnected" },
      choices: [{ delta: {}, finish_reason: "error" }],
    },
    think: (thought) => [
      ...halves(thought).map((text) => ({
        reasoning: text,
        reasoning_details: [{ type: "reasoning.text", index: 0, text }],
      })),
      { reasoning_details: [{ type: "reasoning.text", index: 0, signature: `signed ${thought}` }] },
    ],
    tail: (usage) => generic.tail(usage).map((chunk) => ({ ...chunk, usage: { ...chunk.usage, cost: usage.cost } })),
    replay: ({ reasoning_details: [first] = [] }, thought) =>
      thought && (first?.text !== thought || first.signature !== `signed ${thought}`) && "reasoning_details",
    fields: ["reasoning", "reasoning_details"],
  },
  gemini: {
    ...hosted,
    unknownKeywords: /"(\$schema|additionalProperties|const|exclusiveMinimum|propertyNames)":/,
    key: [400, "API key not valid. Please pass a valid API key."],
    overflow: [400, "The input token count exceeds the maximum number of tokens allowed."],
    wholeCalls: (thought, index) => (index ? {} : { extra_content: { google: { thought_signature: thought } } }),
    tail: (usage) =>
      generic.tail(usage).map((chunk) => ({ ...chunk, usage: { ...chunk.usage, completion_tokens: 1 } })),
    replay: ({ tool_calls: [first] = [] }, thought) =>
      first &&
      first.extra_content?.google?.thought_signature !== (thought ?? "skip_thought_signature_validator") &&
      "thought_signature",
  },
  "workers-ai": {
    ...hosted,
    overflow: [
      413,
      "The estimated number of input and maximum output tokens exceeded this model context window limit.",
    ],
    think: thinking("reasoning"),
    heartbeat: { choices: [] },
    tail: (usage) => [{ response: "", usage: generic.tail(usage)[0].usage }],
    replay: optional("reasoning"),
    fields: ["reasoning"],
  },
  ollama: {
    ...generic,
    overflow: undefined,
    think: thinking("reasoning"),
    wholeCalls: () => ({ index: 0 }),
    replay: optional("reasoning"),
    fields: ["reasoning"],
  },
  "llama.cpp": {
    ...generic,
    overflow: [400, "request exceeds the available context size, try increasing it"],
    image: [500, "image input is not supported - hint: if this is unexpected, you may need to provide the mmproj"],
    think: thinking("reasoning_content"),
    tail: (usage) => [{ choices: [], usage: usageOf(usage), timings: { cache_n: usage.cached } }],
    replay: optional("reasoning_content"),
    fields: ["reasoning_content"],
  },
};

export function errorBody(mode, code, message) {
  if (mode === "gemini") return [{ error: { code, message } }];
  if (mode === "workers-ai") return { success: false, errors: [{ code: 5000, message }] };
  return { error: { message, code: ["openrouter", "llama.cpp"].includes(mode) ? code : null } };
}

export function chatEvents({ content, calls, thought, finish, usage }, traits, body) {
  const callDeltas = calls.flatMap(({ id, name, arguments: text }, index) => {
    const head = { id, type: "function" };
    if (traits.wholeCalls)
      return [{ ...head, function: { name, arguments: text }, ...traits.wholeCalls(thought, index) }];
    const [start, rest] = halves(text);
    return [
      { ...head, index, function: { name, arguments: start } },
      { index, function: { arguments: rest } },
    ];
  });
  const deltas = [
    { role: "assistant", content: "" },
    ...traits.think(thought),
    ...(content ? halves(content).map((piece) => ({ content: piece })) : []),
    ...callDeltas.map((piece) => ({ tool_calls: [piece] })),
  ];
  const chunk = (delta, finish_reason) => ({
    object: "chat.completion.chunk",
    choices: [{ index: 0, delta, finish_reason }],
  });
  return [
    traits.heartbeat ?? chunk({}, null),
    ...deltas.map((delta) => chunk(delta, null)),
    chunk({}, traits.wholeCalls && finish === "tool_calls" ? "stop" : finish),
    ...(usage && body.stream_options?.include_usage ? traits.tail(usage) : []),
  ];
}

import type { ChatCompletionFunctionTool, ChatCompletionMessageParam } from "openai/resources/chat/completions";

/** Transcripts are kept in the shape of Chat Completions, whichever API is spoken. */
export type Message = ChatCompletionMessageParam;
export type ToolSpec = ChatCompletionFunctionTool;

export interface ToolCall {
  /** Never empty, and unique within its reply. */
  id: string;
  type: "function";
  function: { name: string; arguments: string };
}

/** Store it whole: it also holds the fields that its provider wants back. */
export interface Reply {
  role: "assistant";
  content: string | null;
  tool_calls?: ToolCall[];
}

export interface Usage {
  /** Includes `cached`. */
  input: number;
  cached: number;
  output: number;
  /** Millionths of a dollar; 0 for a model with no known price. */
  cost: number;
  /** What counts against caps: `cost`, or for a model with no known price its tokens, cached ones at a tenth. */
  charge: number;
}

export interface Prompt {
  role: "router" | "worker" | "watchdog";
  messages: Message[];
  tools: ToolSpec[];
  /** Names the conversation, for providers that route to a cache by key. */
  conversation: string;
  signal?: AbortSignal;
}

export interface Model {
  /** One attempt, and one on the fallback model if there is one. Throws `ModelError`, or the signal's reason. */
  complete(prompt: Prompt): Promise<{ reply: Reply; usage: Usage }>;
  /** The most that a call with so many input tokens can be charged. */
  worstCharge(role: Prompt["role"], inputTokens: number): number;
}

/**
 * `outage`: nothing is wrong with the request (no model set, a rejected key, 429, 5xx, a cut or stalled stream).
 * `overflow`: it is too long. `image`: an image in it was refused. `rejected`: it was refused for another reason.
 */
export type ModelErrorKind = "outage" | "overflow" | "image" | "rejected";

/** The message is shown to people, so it holds no key and none of the prompt. */
export class ModelError extends Error {
  readonly kind: ModelErrorKind;
  readonly retryAfterMs: number | undefined;

  constructor(kind: ModelErrorKind, message: string, retryAfterMs?: number) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

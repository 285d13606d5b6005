import { expect, test } from "vitest";
import { setUp, tools, user } from "./support.ts";

const calling = (name = "run", text = "{}") => ({
  role: "assistant",
  content: null,
  tool_calls: [{ id: "a", type: "function", function: { name, arguments: text } }],
});
const result = { role: "tool", tool_call_id: "a", content: "ok" };
const withSchema = (parameters) => [{ type: "function", function: { name: "run", parameters } }];

test.each([
  ["no results", [calling()]],
  ["open tool call", [result]],
  ["followed by their results", [calling(), user("wait"), result]],
  ["repeated call id", [calling(), result, calling(), result]],
  ["function name", [calling("a.b"), result]],
  ["JSON object", [calling("run", "{"), result]],
  ["is empty", [{ role: "assistant", content: null }]],
  ["lone surrogate", [user("\ud83d")]],
  ["unknown role or field", [{ role: "assistant", content: "Hi", source: "x" }]],
  ["Invalid schema", [], "generic", withSchema({ type: "object", properties: { list: { type: "array" } } })],
  ["reasoning_content", [calling(), result], "deepseek"],
  ["thought_signature", [calling(), result], "gemini"],
])("the stand-in refuses: %s", async (reason, messages, mode = "generic", offered = tools) => {
  const { server } = await setUp(() => ({}), { mode });
  const body = JSON.stringify({ model: "m", stream: true, tools: offered, messages: [user("hello"), ...messages] });
  const headers = { authorization: "Bearer model-key" };
  expect((await fetch(`${server.url}/chat/completions`, { method: "POST", body, headers })).status).toBe(400);
  expect(server.rejected[0].reason).toContain(reason);
});

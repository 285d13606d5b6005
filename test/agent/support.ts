import { onTestFinished } from "vitest";
import { createModel } from "../../src/agent/model.ts";
import { startModel } from "../stand-ins/model.ts";
import { serve } from "../support/serve.ts";

const parameters = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };
export const tools = [{ type: "function", function: { name: "run", description: "Runs a command", parameters } }];
export const user = (content) => ({ role: "user", content });
export const run = (command) => ({ tool: "run", args: { command } });
export const prompt = (messages = [user("hello")], rest = {}) => ({
  role: "worker",
  conversation: "T1",
  tools,
  messages,
  ...rest,
});

/** A reply as it comes back from storage, and a result for each of its calls. */
export const answered = (reply) => [
  JSON.parse(JSON.stringify(reply)),
  ...(reply.tool_calls?.map(({ id }) => ({ role: "tool", tool_call_id: id, content: "ok" })) ?? [user("go on")]),
];

export async function setUp(script, options = {}, settings = {}) {
  const server = await startModel(script, options);
  onTestFinished(server.close);
  return { server, model: createModel({ ...server.settings, ...settings }) };
}

/** A model behind a server that writes its own bytes. */
export async function rawModel(handle, settings = {}) {
  const server = await serve((request, response) => handle(response, request));
  onTestFinished(server.close);
  return createModel({ OPENAI_BASE_URL: server.url, ...settings });
}

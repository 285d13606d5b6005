import { expect, test } from "vitest";
import * as z from "zod";
import { toReply } from "../../src/agent/providers/reply.ts";
import { callTool, toolFor } from "../../src/agent/tools.ts";

test("a call that the output limit cut off does not run, and the model is told why", async () => {
  const tools = { echo: toolFor()("Echo.", { text: z.string() }, async ({ text }) => text) };
  const calls = ["a", "b"].map((id) => ({ id, function: { name: "echo", arguments: '{"text":"whole"}' } }));
  const { tool_calls } = toReply({ text: "", calls, kept: {}, cut: true }, "generic:default");
  expect(await Promise.all(tool_calls.map((call) => callTool(tools, call, {})))).toEqual([
    { ok: true, text: "whole" },
    { ok: false, text: expect.stringMatching(/cut off at the output limit/) },
  ]);
});

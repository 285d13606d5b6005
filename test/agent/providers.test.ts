import { describe, expect, test } from "vitest";
import * as z from "zod";
import { createModel } from "../../src/agent/model.ts";
import { MODES } from "../stand-ins/model-modes.ts";
import { until } from "../support/until.ts";
import { answered, prompt, run, setUp, user } from "./support.ts";

const modes = Object.keys(MODES);
const picture = user([
  { type: "text", text: "What is this?" },
  { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } },
]);

describe.each(modes)("%s", (mode) => {
  test("reads text, parallel calls and usage", async () => {
    const usage = { input: 100, cached: 50, output: 20 };
    const { model } = await setUp(() => ({ content: "你好 😀", calls: [run("ls"), run("pwd")], usage }), { mode });
    const result = await model.complete(prompt());
    expect(result.reply.content).toBe("你好 😀");
    expect(result.reply.tool_calls.map((call) => call.function)).toEqual([
      { name: "run", arguments: '{"command":"ls"}' },
      { name: "run", arguments: '{"command":"pwd"}' },
    ]);
    expect(result.usage).toMatchObject(usage);
  });

  test("replays reasoning after a restart, and each request extends the last", async () => {
    const { server } = await setUp(() => ({ content: "Looking", calls: [run("ls"), run("pwd")] }), { mode });
    const messages = [{ role: "system", content: "Work." }, user("hello")];
    for (let step = 0; step < 3; step++) {
      messages.push(...answered((await createModel(server.settings).complete(prompt(messages))).reply));
    }
    const [, second, third] = server.calls.map(({ raw }) => JSON.stringify(raw.messages ?? raw.input));
    expect(third.startsWith(second.slice(0, -1))).toBe(true);
    expect(third.includes("thought 1")).toBe(mode !== "generic");
  });

  test("takes over a history from every other provider, without its reasoning", async () => {
    const messages = [user("hello")];
    for (const other of modes.filter((other) => other !== mode)) {
      const { model } = await setUp(() => ({ calls: [{ ...run("ls"), id: "functions.run:0" }] }), { mode: other });
      messages.push(...answered((await model.complete(prompt(messages))).reply));
    }
    const { model, server } = await setUp(() => ({ content: "Done" }), { mode });
    expect((await model.complete(prompt(messages))).reply.content).toBe("Done");
    expect(JSON.stringify(server.calls[0].raw)).not.toContain("thought 1");
  });

  test("no reply makes a later request invalid", async () => {
    const answers = [
      {},
      { content: " \n" },
      { content: "half \ud83d" },
      { finish: "length" },
      { calls: [{ tool: "run", args: '{"command": ' }] },
      { calls: ["[]", "null", "", '{"command":"\\ud83d"}'].map((args) => ({ tool: "run", args })) },
      { calls: [{ tool: "no such.tool" }, { tool: "x".repeat(200) }, { tool: "" }] },
      { calls: [run("a"), run("b")], finish: "length" },
      { content: "Done" },
    ];
    const { model, server } = await setUp(() => answers[server.calls.length - 1], { mode });
    const messages = [user("cut \ud83d")];
    for (const _ of answers) messages.push(...answered((await model.complete(prompt(messages))).reply));
    expect(server.rejected).toEqual([]);
    expect(messages.at(-2).content).toBe("Done");
  });

  test("the call that the length limit cut cannot be run", async () => {
    const { model } = await setUp(() => ({ calls: [run("ls"), run("rm -r /tm")], finish: "length" }), { mode });
    const [whole, cut] = (await model.complete(prompt())).reply.tool_calls;
    expect(JSON.parse(whole.function.arguments)).toEqual({ command: "ls" });
    expect(() => JSON.parse(cut.function.arguments)).toThrow();
  });

  test.each(["cut", "stall", "error-in-stream"])("%s is an outage", async (fault) => {
    const settings = fault === "stall" ? { MODEL_STALL_SECONDS: "0.05" } : {};
    const { model } = await setUp(() => ({ fault, calls: [run("ls")] }), { mode }, settings);
    await expect(model.complete(prompt())).rejects.toMatchObject({ kind: "outage" });
  });

  test("stopping closes the connection and throws the signal's reason", async () => {
    const { model, server } = await setUp(() => ({ fault: "stall" }), { mode });
    const stop = new AbortController();
    const result = model.complete(prompt(undefined, { signal: stop.signal })).catch((error) => error);
    await until(() => server.calls[0]?.answer);
    stop.abort("stopped");
    expect(await result).toBe("stopped");
    await until(() => server.calls[0].aborted);
  });

  test("knows overflow and a refused image", async () => {
    const { model, server } = await setUp(() => ({ content: "A dot" }), { mode, contextTokens: 2048 });
    await expect(model.complete(prompt([user("word ".repeat(9000))]))).rejects.toMatchObject({ kind: "overflow" });
    await model.complete(prompt([picture]));
    expect(server.calls.at(-1).body.messages).toEqual([picture]);
    server.images = false;
    await expect(model.complete(prompt([picture]))).rejects.toMatchObject({ kind: "image" });
  });

  test("takes a schema that zod wrote", async () => {
    const { model, server } = await setUp(() => ({ content: "Done" }), { mode });
    const edits = z.array(z.object({ kind: z.literal("add"), line: z.int().positive().nullable() }));
    const parameters = z.toJSONSchema(z.object({ edits, env: z.record(z.string(), z.string()).optional() }));
    await model.complete(prompt(undefined, { tools: [{ type: "function", function: { name: "edit", parameters } }] }));
    const sent = server.calls[0].body.tools[0].function.parameters;
    expect(sent).toMatchObject({
      required: ["edits"],
      properties: { edits: { items: { required: ["kind", "line"] } } },
    });
  });

  test("estimates usage that is not given", async () => {
    const { model } = await setUp(() => ({ content: "word ".repeat(100), usage: null }), { mode });
    const { usage } = await model.complete(prompt([user("word ".repeat(1000))]));
    expect(usage.input).toBeGreaterThan(1000);
    expect(usage.output).toBeGreaterThan(100);
  });

  if (!MODES[mode].key) return;
  test("a wrong key is an outage", async () => {
    const { model } = await setUp(() => ({}), { mode }, { OPENAI_API_KEY: "wrong" });
    await expect(model.complete(prompt())).rejects.toMatchObject({
      kind: "outage",
      message: expect.stringContaining("key"),
    });
  });
});

test("images that Ollama counts as few tokens are not taken for a truncated prompt", async () => {
  const { model } = await setUp(() => ({ content: "Dots", usage: { input: 1400 } }), { mode: "ollama" });
  expect((await model.complete(prompt(Array(5).fill(picture)))).reply.content).toBe("Dots");
});

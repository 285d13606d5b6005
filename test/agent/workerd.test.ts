import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../support/until.ts";
import { prompt, run, setUp } from "./support.ts";

/** There is no local Workers AI, so `ai` passes what the binding would be given on to the stand-in. */
const contents = `
import { createModel } from "../../src/agent/model.ts";
export default {
  async fetch(request) {
    const { settings, prompt, bindingUrl } = await request.json();
    const ai = {
      run: (model, inputs, { returnRawResponse, extraHeaders, signal }) => returnRawResponse && fetch(bindingUrl, {
        method: "POST",
        headers: { ...extraHeaders, authorization: "Bearer model-key" },
        body: JSON.stringify({ model, ...inputs }),
        signal,
      }),
    };
    return Response.json(await createModel(settings, ai).complete(prompt).catch(({ kind, message }) => ({ kind, message })));
  },
};`;

let workerd: Miniflare;
beforeAll(async () => {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", external: ["node:*"], write: false });
  const options = { compatibilityDate: "2026-12-01", compatibilityFlags: ["nodejs_compat"], cf: false };
  workerd = new Miniflare(convertV4MiniflareOptions({ ...options, modules: true, script: outputFiles[0].text }));
});
afterAll(() => workerd.dispose());

async function complete(request) {
  const body = JSON.stringify({ prompt: prompt(), ...request });
  return (await workerd.dispatchFetch("http://localhost/", { method: "POST", body })).json();
}

test.each(["generic", "openai"])("%s answers, breaks off and stalls in workerd", async (mode) => {
  const { server } = await setUp(() => ({ content: "你好", calls: [run("ls")] }), { mode });
  const { settings } = server;
  expect((await complete({ settings })).reply).toMatchObject({ content: "你好", tool_calls: [{ id: "call_1_0" }] });
  server.script = () => ({ fault: "cut" });
  expect(await complete({ settings })).toEqual({ kind: "outage", message: "The model's reply broke off." });
  server.script = () => ({ fault: "stall" });
  const stalled = await complete({ settings: { ...settings, MODEL_STALL_SECONDS: "0.5" } });
  expect(stalled).toEqual({ kind: "outage", message: "The model stopped answering." });
  await until(() => server.calls[2].aborted);
});

test("with no settings the Workers AI binding is used", async () => {
  const { server } = await setUp(() => ({ content: "Hi" }), { mode: "workers-ai" });
  const { reply, usage } = await complete({ settings: {}, bindingUrl: `${server.url}/chat/completions` });
  expect(reply.content).toBe("Hi");
  expect(usage.cost).toBeGreaterThan(0);
  expect(server.calls[0].body.model).toMatch(/^@cf\//);
  expect(server.calls[0].headers).toHaveProperty("x-session-affinity");
});

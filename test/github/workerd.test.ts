/** What leans on the runtime: keys, signatures, streams, redirects and big numbers. */
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect, onTestFinished } from "vitest";
import { HOUR_MS, REPO, test } from "./support.ts";

const contents = `
import { github } from "../../src/channels/github/index.ts";
import { verifyActionsToken } from "../../src/channels/github/oidc.ts";
let channel;
const extras = {
  verifyActionsToken,
  receive: ({ headers, body }) => channel.receive({ headers: new Headers(headers), body }),
  git: async (repository, path, text) => {
    const headers = { "content-type": "application/x-git-upload-pack-request", "git-protocol": "version=2" };
    const init = { method: "POST", headers, body: new Response(text).body };
    return (await channel.git(repository, path, init, "read")).text();
  },
};
export default {
  async fetch(request, settings) {
    channel ??= github(settings);
    const [method, ...args] = await request.json();
    return Response.json(await { ...channel, ...extras }[method](...args).catch((error) => String(error)));
  },
};`;

test("the channel and the forge work in workerd", async ({ hub }) => {
  const stdin = { contents, resolveDir: import.meta.dirname };
  const bundling = { bundle: true, format: "esm", conditions: ["workerd"], external: ["node:*"], write: false };
  const { outputFiles } = await build({ stdin, ...bundling });
  const options = { compatibilityDate: "2026-12-01", compatibilityFlags: ["nodejs_compat"], cf: false, modules: true };
  const workerd = new Miniflare(
    convertV4MiniflareOptions({ ...options, script: outputFiles[0].text, bindings: hub.settings }),
  );
  onTestFinished(() => workerd.dispose());
  const call = async (...args) =>
    (await workerd.dispatchFetch("http://localhost/", { method: "POST", body: JSON.stringify(args) })).json();

  const said = hub.say({ text: "fix it", mention: true });
  const [event] = (await call("receive", said.webhooks[0])).events;
  expect(await call("lookUp", event)).toMatchObject([{ to: "us", sender: { writes: true } }]);
  const token = await hub.oidcToken({ aud: "us" });
  expect(await call("verifyActionsToken", token, "us", hub.settings.ACTIONS_OIDC_ISSUER)).toMatchObject({
    repository: REPO,
  });
  hub.advance(HOUR_MS);
  await call("post", { id: "E1", address: event.address, text: "On it." });
  expect(hub.posted).toMatchObject([{ text: "On it." }]);
  expect(await call("git", REPO, "git-upload-pack", "0014command=ls-refs\n0000")).toContain("refs/heads/main");
  hub.failCheck(REPO, "main", { log: "\x1b[31mExpected 2\x1b[0m" });
  expect(await call("checks", REPO, "main")).toContain("## test\nExpected 2\n");
  hub.missed(said);
  expect(await call("catchUp", 0)).toBe(1);
});

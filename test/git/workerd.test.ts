import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { expect, onTestFinished, test } from "vitest";
import { json } from "../support/serve.ts";
import { BRANCH, REF, setUp, TOKENS } from "./support.ts";

/** This forge vouches for no commit, so every accepted push was proved by workerd's own zlib. */
const workerFor = (hostUrl) => `
import { proxyGit } from "../../src/http/git/proxy.ts";
const forge = {
  git: (repository, path, init, access) => fetch("${hostUrl}/" + repository + ".git/" + path, {
    ...init,
    headers: { ...init.headers, authorization: ${JSON.stringify(TOKENS)}[access] },
  }),
  isAncestor: async () => false,
};
export default {
  fetch: (request) => proxyGit(request, {
    forge,
    repository: "app",
    path: new URL(request.url).pathname.slice(1),
    branch: "${BRANCH}",
    beforePush: async () => undefined,
  }),
};`;

async function proxyInWorkerd(_rules, hostUrl) {
  const stdin = { contents: workerFor(hostUrl), resolveDir: import.meta.dirname };
  const { outputFiles } = await build({ stdin, bundle: true, format: "esm", external: ["node:*"], write: false });
  const options = { compatibilityDate: "2026-12-01", compatibilityFlags: ["nodejs_compat"], cf: false };
  const workerd = new Miniflare(convertV4MiniflareOptions({ ...options, modules: true, script: outputFiles[0].text }));
  onTestFinished(() => workerd.dispose());
  return (await workerd.ready).origin;
}

test("workerd proves, streams and rejects pushes, and serves fetches and LFS", async () => {
  const world = await setUp(proxyInWorkerd);
  const { machine, clone, tip } = world;
  expect(await machine.push()).toMatchObject({ ok: true });
  for (let index = 0; index < 5; index++) await machine.commit(`${index} ${"alike ".repeat(100)}`);
  await machine.git("gc");
  const head = await machine.commit("Large", 6_000_000);
  expect(await machine.push()).toMatchObject({ ok: true });
  expect(await tip()).toBe(head);

  await machine.git("reset", "--hard", "HEAD~");
  await machine.commit("Rewritten", 6_000_000);
  expect((await machine.push("--force", `HEAD:${REF}`)).stderr).toMatch(/remote rejected.*fast-forward/);
  expect(await (await clone("again")).git("rev-parse", `origin/${BRANCH}`)).toBe(head);

  world.override = (response) => json(response, 200, { objects: [] });
  const batch = await world.post("info/lfs/objects/batch", JSON.stringify({ operation: "download", objects: [] }));
  expect(await batch.json()).toEqual({ objects: [] });
});

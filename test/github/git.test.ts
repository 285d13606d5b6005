import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { serve } from "../support/serve.ts";
import { HOUR_MS, REPO, test } from "./support.ts";

const PASSED = /^(content-type|content-encoding|git-protocol)$/;
const ADVERTISEMENT = "info/refs?service=git-receive-pack";

/** A real clone whose every request goes through the forge. */
async function clone(channel, access) {
  const relay = await serve(async ({ method, url, headers }, response, body) => {
    const init = { method, headers: Object.entries(headers).filter(([name]) => PASSED.test(name)) };
    const stream = method === "POST" && { body: new Blob([body]).stream() };
    const answer = await channel.git(REPO, url.slice(1), { ...init, ...stream }, access);
    response.writeHead(answer.status, { "content-type": answer.headers.get("content-type") }).end(await answer.bytes());
  });
  const cwd = mkdtempSync(join(tmpdir(), "frontdesk-clone-"));
  onTestFinished(() => relay.close().then(() => rmSync(cwd, { recursive: true })));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) => promisify(execFile)("git", [...identity, ...args], { cwd, env: { PATH: process.env.PATH } });
  await git("clone", relay.url, ".");
  return {
    read: (path) => readFileSync(join(cwd, path), "utf8"),
    async push(path, content) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), content);
      await git("add", ".");
      await git("commit", "-m", "Change");
      await git("push", "origin", "HEAD:refs/heads/work");
    },
  };
}

test("a large push arrives, and comes back as the App's own", async ({ hub, channel, hear }) => {
  const { push } = await clone(channel, "write");
  await push("big.bin", randomBytes(2_000_000));
  const commit = hub.repository().heads.get("work");
  expect(await hear({ webhooks: hub.outgoing })).toMatchObject([{ kind: "pushed", commit, sender: { kind: "self" } }]);
  await expect(push(".github/workflows/ci.yml", "on: push")).rejects.toThrow("`workflows` permission");
});

test("read access clones and cannot push", async ({ channel }) => {
  const { read, push } = await clone(channel, "read");
  expect(read("README.md")).toBe("# App\n");
  await expect(push("a.txt", "a")).rejects.toThrow("403");
});

test("a token is for one repository", async ({ hub, channel }) => {
  hub.addRepository("acme/secret");
  expect((await channel.git("acme/secret", ADVERTISEMENT, {}, "write")).status).toBe(200);
  expect((await channel.git(REPO, `../secret.git/${ADVERTISEMENT}`, {}, "write")).status).toBe(404);
});

test("an expired token is replaced, but a stream is not sent twice", async ({ hub, channel }) => {
  const list = async () => (await channel.git(REPO, ADVERTISEMENT, {}, "write")).text();
  await list();
  hub.advance(HOUR_MS);
  expect(await list()).toContain("refs/heads/main");
  hub.advance(HOUR_MS);
  const push = channel.git(REPO, "git-receive-pack", { method: "POST", body: new Blob(["0000"]).stream() }, "write");
  await expect(push).rejects.toMatchObject({ kind: "later" });
});

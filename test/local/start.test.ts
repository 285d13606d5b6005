// What `npm start` runs, without a terminal.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../src/local/sources.ts";
import { startModel } from "../stand-ins/model.ts";
import { finish, run, Script } from "../support/script.ts";
import { until } from "../support/until.ts";
import { git, makeRepository } from "../support/world.ts";

const folder = mkdtempSync(join(tmpdir(), "frontdesk-start-"));
const repo = makeRepository(join(folder, "my project"), { "README.md": "" });
afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

function start(settings = {}, args = []) {
  const options = ["--port", "0", "--state", join(folder, "state"), "--repo", repo, "--no-open", ...args];
  const child = spawn(process.execPath, [join(ROOT, "src/local/start.ts"), ...options], {
    env: { PATH: process.env.PATH, HOME: folder, ...settings },
  });
  let printed = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (printed += text));
  const ended = once(child, "close").then(([code]) => ({ code, printed }));
  const stop = () => {
    child.kill();
    return ended;
  };
  onTestFinished(stop);
  return {
    ended,
    stop,
    type: (text) => child.stdin.write(`${text}\n`),
    shows: (pattern) => until(() => printed.match(pattern)),
  };
}

test("with no model it starts and keeps a typed request, which becomes a branch once there is one", async () => {
  const first = start();
  await first.shows(/No model is set.*ollama.*OPENAI_API_KEY.*npm run demo/s);
  first.type("add a licence");
  await first.shows(/I have your message.*no model is set/);
  expect(await start().ended).toEqual({ code: 1, printed: expect.stringContaining("already runs") });
  await first.stop();

  const script = new Script();
  script.job("add a licence", [run("touch LICENSE"), finish("Added.")]);
  const model = await startModel((body) => script.answer(body));
  onTestFinished(model.close);
  const [, branch] = await start(model.settings).shows(/Added.*branch `(.+?)`/s);
  expect(git(repo, "ls-tree", "--name-only", branch)).toContain("LICENSE");
});

test.each([
  [{ MEMBERS: "nobody" }, [], "MEMBERS takes accounts"],
  [{ OPENAI_BASE_URL: "localhost:11434" }, [], "OPENAI_BASE_URL must be"],
  [{ FALLBACK_BASE_URL: "https://a:b@example.com" }, [], "FALLBACK_BASE_URL must hold no user name"],
  [{}, ["--repo", folder], "is not a git repository"],
  [{}, ["--prot", "1"], "Usage"],
])("a bad setting or option is named at start-up: %o %o", async (settings, args, words) => {
  expect(await start(settings, args).ended).toEqual({ code: 1, printed: expect.stringContaining(words) });
});

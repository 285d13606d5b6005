// Local MCP servers and coding agents, both built on their official SDKs, inside the real sandbox.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCloud } from "../stand-ins/cloud.ts";
import { installPrograms } from "../stand-ins/programs/index.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { until } from "../support/until.ts";

let cloud = null;
beforeAll(async () => {
  cloud = await startCloud({
    env: { NOTES_TOKEN: "notes-token-5d20b1" },
    policy: ({ folder }) => ({
      ...installPrograms(join(folder, "programs")),
      secrets: { NOTES_TOKEN: { hosts: ["notes.example"] } },
    }),
  });
  writeFileSync(join(cloud.folder, "diary"), "private");
});
afterAll(() => cloud.close());

const mcp = (tool, args, server = "notes", options = {}) =>
  cloud.perform({ op: "mcp", server, tool, arguments: args }, options);
const turn = (note, more, options) =>
  cloud.perform({ op: "agent", agent: "coder", note, messages: [], timeoutMs: 60_000, ...more }, options);
const stop = ({ job }) => cloud.send({ type: "stop", job: job.id });

describe("an MCP server", () => {
  test("is announced without its command, and lists, describes and calls its tools in one process", async () => {
    expect(cloud.hellos[0].offer.servers).toEqual([{ name: "notes", about: "the owner's notes" }]);
    expect((await mcp()).output).toContain("notes__read: Read a note.");
    expect(JSON.parse((await mcp("read")).output).parameters.required).toEqual(["path"]);
    expect((await mcp("read", { path: "README.md" })).output).toBe("Hello\n");
    expect([(await mcp("count", {})).output, (await mcp("count", {})).output]).toEqual(["Call 1", "Call 2"]);
    expect((await mcp("read", { path: 1 })).status).toBe("failed");
  });

  test("sees no more than a command does", async () => {
    expect((await mcp("read", { path: join(cloud.folder, "diary") })).status).toBe("failed");
    const { output } = await mcp("variable", { name: "NOTES_TOKEN" });
    expect(output).toBe((await cloud.perform("printf %s $NOTES_TOKEN")).output);
    expect(output).not.toMatch(/notes-token|\[secret\]|undefined/);
  });

  test("keeps a long result for `output`", async () => {
    await cloud.perform("seq 30000 > long");
    const asked = mcp("read", { path: "long" });
    expect((await asked).output).toContain("left out");
    expect((await cloud.perform({ op: "output", job: asked.job.id, find: "15000" })).output).toBe("15000: 15000");
  });

  test("outlives a stopped call, and after a crash says why and starts again", async () => {
    const waiting = mcp("wait", {});
    await until(() => existsSync(join(cloud.work(), "waiting")));
    stop(waiting);
    expect((await waiting).status).toBe("stopped");
    expect((await mcp("count", {})).output).toBe("Call 3");
    expect(await mcp("crash", {})).toMatchObject({ status: "failed", output: expect.stringContaining("out of ink") });
    expect((await mcp("count", {})).output).toBe("Call 1");
  });
});

describe("a coding agent", () => {
  test("works in the sandbox without git's credential, and answers with its last words", async () => {
    const asked = turn(`{{cat README.md; cat ${cloud.folder}/diary; env | grep -c ^GIT_CONFIG}}`);
    expect(await asked).toMatchObject({
      status: "ok",
      output: expect.stringMatching(/^Hello\n.*(No such|not permitted).*\n0\n/),
    });
    expect((await cloud.perform({ op: "output", job: asked.job.id })).output).toMatch(/^Let me see.\n\[cat README/);
  });

  test("is interrupted by the next turn, which goes on in its session and is told only what is new", async () => {
    const sleep = sleeper();
    const before = await turn("{{echo $SESSION}}", { messages: ["first"] });
    const slow = turn(`{{${sleep}}}`, { messages: ["first"] });
    await until(() => isRunning(sleep));
    const steered = await turn('{{echo $SESSION; echo "$PROMPT"}}', { messages: ["first", "second"] });
    expect([(await slow).status, isRunning(sleep)]).toEqual(["stopped", false]);
    expect(steered.output).toMatch(new RegExp(`^${before.output.split("\n")[0]}\nsecond\n`));
  });

  test.each([
    ["coder", /^second\n/],
    ["forgetful", /^You work for a team.*first.*second/s],
  ])("%s dies with all that it started when stopped, and later knows the whole request", async (agent, told) => {
    const sleep = sleeper();
    await turn("", { agent, messages: ["first"] });
    const slow = turn(`{{${sleep}}}`, { agent, messages: ["first"] });
    await until(() => isRunning(sleep));
    stop(slow);
    expect((await slow).status).toBe("stopped");
    await until(() => !isRunning(sleep));
    expect((await turn('{{echo "$PROMPT"}}', { agent, messages: ["first", "second"] })).output).toMatch(told);
  });

  test("that is late, signed out or crashes fails its own job alone", async () => {
    expect((await turn("{{kill $PPID}}")).status).toBe("failed");
    expect((await turn(`{{${sleeper()}}}`, { timeoutMs: 1 })).status).toBe("timeout");
    expect((await turn("", { agent: "signed-out" })).output).toContain("Authentication required");
    expect((await cloud.perform("true")).status).toBe("ok");
  });
});

test("only what the policy names runs, and never for a fork's code", async () => {
  expect(await mcp("read", {}, "other")).toMatchObject({
    status: "refused",
    output: expect.stringContaining("frontdesk allow mcp other"),
  });
  const fork = { ticket: "T2", trusted: false };
  expect([(await mcp("count", {}, "notes", fork)).status, (await turn("", {}, fork)).status]).toEqual([
    "refused",
    "refused",
  ]);
});

test("`allow` adds and removes them, and one that is not installed says so", async () => {
  await cloud.changePolicy(() => cloud.cli(["allow", "mcp", "absent", "--", "no-such-program", "--flag"]));
  const policy = () => JSON.parse(readFileSync(join(cloud.home, "policy.json"), "utf8"));
  expect(policy().mcp.absent).toEqual({ command: ["no-such-program", "--flag"] });
  expect((await mcp(undefined, undefined, "absent")).output).toContain("not installed");
  expect(cloud.cli(["allow", "agent", "Bad_Name", "--", "true"]).status).toBe(1);
  cloud.cli(["allow", "agent", "coder", "--remove"]);
  expect(Object.keys(policy().agents)).toEqual(["forgetful", "signed-out"]);
});

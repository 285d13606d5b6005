import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { ServiceError } from "../../src/channels/errors.ts";
import { proxyGit } from "../../src/http/git/proxy.ts";
import { BRANCH, packet, REF, run, setUp, ZERO } from "./support.ts";

const LARGE_BYTES = 6_000_000;
const accepted = { ok: true };
const rejected = (reason) => ({ ok: false, stderr: expect.stringMatching(`\\[remote rejected\\].*\\(.*${reason}`) });

/** The branch exists, at `old`. */
async function started() {
  const world = await setUp();
  const old = await world.machine.commit("Start");
  expect(await world.machine.push()).toMatchObject(accepted);
  return Object.assign(world, { old });
}

async function personPushes({ person }) {
  await person.git("pull", "origin", BRANCH);
  const theirs = await person.commit("Theirs");
  await person.push();
  return theirs;
}

test("the branch is created, then advanced on the pack's own proof", async () => {
  const { machine, tip, old, announced, questions } = await started();
  await machine.commit("One");
  const head = await machine.commit("Two");
  expect(await machine.push()).toMatchObject(accepted);
  expect(await tip()).toBe(head);
  expect(announced).toEqual([old, head]);
  expect(questions).toEqual([]);
});

test.each([
  [["HEAD:main"], "Only the branch"],
  [[`HEAD:${REF}-2`], "Only the branch"],
  [[`HEAD:refs/tags/${BRANCH}`], "Only the branch"],
  [[`HEAD:${REF}`, "HEAD:main"], "Only the branch"],
  [[`:${REF}`], "may not be deleted"],
  [["-o", "ci.skip", `HEAD:${REF}`], "Push options"],
  [["--force", `origin/main:${REF}`], "fast-forward"],
])("git push %j is rejected", async (args, reason) => {
  const { machine, pushes, announced } = await started();
  await machine.commit("More");
  expect(await machine.push(...args)).toMatchObject(rejected(reason));
  expect(pushes()).toHaveLength(1);
  expect(announced).toHaveLength(1);
});

test("with no branch, nothing may be pushed", async () => {
  const { machine, rules, pushes } = await setUp();
  rules.branch = undefined;
  for (const ref of [REF, "refs/heads/undefined"])
    expect(await machine.push(`HEAD:${ref}`)).toMatchObject(rejected("only be read"));
  expect(pushes()).toEqual([]);
});

test("a person's commit cannot be overwritten, but can be merged", async () => {
  const world = await started();
  const { machine, tip } = world;
  const theirs = await personPushes(world);
  await machine.commit("Ours");
  expect(await machine.push("--force", `HEAD:${REF}`)).toMatchObject(rejected("fast-forward"));
  expect(await tip()).toBe(theirs);
  await machine.git("pull", "--no-rebase", "origin", BRANCH);
  expect(await machine.push()).toMatchObject(accepted);
  expect(await tip()).toBe(await machine.git("rev-parse", "HEAD"));
});

test("a false claim of where the branch stands moves nothing", async () => {
  const world = await started();
  const theirs = await personPushes(world);
  const ours = await world.machine.commit("Ours");
  const pack = await world.machine.pack([ours]);
  for (const from of [ZERO, world.old, ours]) expect(await world.rawPush(from, ours, pack)).toContain(`ng ${REF}`);
  expect(await world.tip()).toBe(theirs);
});

test("neither a stray descendant in the pack nor a misplaced parent line is proof", async () => {
  const { machine, old, rawPush, tip } = await started();
  const descendant = await machine.commit("Descendant");
  const who = "Test <test@example.com> 1 +0000";
  const tree = await machine.git("rev-parse", "HEAD^{tree}");
  const input = `tree ${tree}\nauthor ${who}\ncommitter ${who}\nparent ${old}\n\nparent ${old}\n`;
  const { stdout } = await run(machine.folder, ["hash-object", "-w", "-t", "commit", "--stdin"], { input });
  const orphan = stdout.toString().trim();
  expect(await rawPush(old, orphan, await machine.pack([descendant, orphan]))).toContain("fast-forward");
  expect(await tip()).toBe(old);
});

test.each([0, 1])("the forge is asked where the walk leaves a pack of %i commits", async (count) => {
  const { machine, person, old, questions, tip } = await started();
  await person.git("pull", "origin", BRANCH);
  const main = await person.commit("Merged");
  await person.push("HEAD:main");
  await machine.git("pull", "origin", "main");
  const head = count ? await machine.commit("More") : main;
  expect(await machine.push()).toMatchObject(accepted);
  expect(questions).toEqual([[old, main]]);
  expect(await tip()).toBe(head);
});

test("a forge that cannot answer is a reason, not a proof", async () => {
  const { machine, forge } = await started();
  forge.isAncestor = () => Promise.reject(new ServiceError("later", "Rate limited."));
  expect(await machine.push("--force", `origin/main:${REF}`)).toMatchObject(rejected("Rate limited"));
});

test("a large push passes its probe, and shows its refusal or arrives whole", async () => {
  const world = await started();
  const head = await world.machine.commit("Large", LARGE_BYTES);
  world.refusal = "已停止\nby a member.";
  expect(await world.machine.push()).toMatchObject(rejected("已停止 by a member"));
  expect(world.pushes()).toHaveLength(1);
  world.refusal = undefined;
  expect(await world.machine.push()).toMatchObject(accepted);
  expect(await world.tip()).toBe(head);
  expect(world.pushes()).toHaveLength(2);
});

test("a shallow clone pushes, and may have nothing to push", async () => {
  const { clone, pushes, tip } = await started();
  const shallow = await clone("shallow", "--depth=1", `--branch=${BRANCH}`);
  expect(await shallow.push()).toMatchObject(accepted);
  const head = await shallow.commit("More");
  expect(await shallow.push()).toMatchObject(accepted);
  expect(pushes()[1].body.toString("latin1")).toMatch(/^....shallow /);
  expect(await tip()).toBe(head);
});

test("certificates, encoded bodies and unreadable commands never go upstream", async () => {
  const { post, pushes } = await setUp();
  const command = `${ZERO} ${"a".repeat(40)} ${REF}\n`;
  const lines = ["push-cert\0report-status", "certificate version 0.1\n", "\n", command, "push-cert-end\n"];
  const signed = await post("git-receive-pack", `${lines.map(packet).join("")}0000`);
  expect(await signed.text()).toContain(`ng ${REF} Signed pushes`);
  const encoded = gzipSync(`${packet(command)}0000`);
  expect((await post("git-receive-pack", encoded, { "content-encoding": "gzip" })).status).toBe(415);
  for (const body of ["", packet(command), `${packet(command)}00010000`])
    expect((await post("git-receive-pack", body)).status).toBe(400);
  expect((await post("git-receive-pack", `${packet(command.replace(BRANCH, "main"))}0000`)).status).toBe(403);
  expect((await post("git-receive-pack", `0000${packet(command)}0000`)).status).toBe(200);
  expect(pushes()).toEqual([]);
});

test("a pack starts upstream before the machine has finished sending it", async () => {
  const chunk = new Uint8Array(2 ** 16);
  let sentBytes = 0;
  const endless = new ReadableStream({
    start: (controller) => controller.enqueue(Buffer.from(`${packet(`${ZERO} ${"a".repeat(40)} ${REF}`)}0000`)),
    pull(controller) {
      sentBytes += chunk.length;
      controller.enqueue(chunk);
    },
  });
  const request = new Request("http://localhost/", { method: "POST", body: endless, duplex: "half" });
  const forge = { git: async () => new Response("") };
  const rules = { forge, repository: "app", path: "git-receive-pack", branch: BRANCH, beforePush: async () => {} };
  expect((await proxyGit(request, rules)).status).toBe(200);
  expect(sentBytes).toBeLessThan(3 * 2 ** 20);
});

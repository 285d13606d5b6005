import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { startCloud } from "../stand-ins/cloud.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { git, makeRepository } from "../support/world.ts";

let cloud = null;
afterEach(() => cloud.close());

const push = (options) => cloud.perform({ op: "push", repository: "local", message: "Work" }, options);

test("a workspace can start from uncommitted changes, and leaves the checkout as it was", async () => {
  cloud = await startCloud({ files: { kept: "old\n", gone: "x", ".gitignore": ".env\n" } });
  const { checkout } = cloud;
  git(checkout, "rm", "-q", "gone");
  for (const name of ["kept", "new 文件", ".env"]) writeFileSync(join(checkout, name), "mine\n");
  const state = () => [readFileSync(join(checkout, ".git/index")), git(checkout, "count-objects")];
  const before = state();
  const { output } = await cloud.perform("ls -A | sort; cat kept", { fromCheckout: true });
  expect(output).toBe(".git\n.gitignore\nkept\nnew 文件\nmine\n");
  expect(state()).toEqual(before);
  expect((await cloud.perform("cat kept", { ticket: "T2" })).output).toBe("old\n");
});

test("the set-up script runs until it succeeds, lent files are never committed, and their secrets are not shown", async () => {
  cloud = await startCloud({
    policy: ({ checkout }) => ({
      repositories: {
        local: { checkout, setup: "echo set >> ../set-up; echo broke; test -e ../mended", files: [".env"] },
      },
    }),
  });
  writeFileSync(join(cloud.checkout, ".env"), "API_KEY=abcdef123456\nDB=postgres://postgres:postgres@db\n");
  const { output } = await cloud.perform("cat .env; touch ../mended work");
  expect(output).toMatch(/set-up script for local failed:\nbroke.*API_KEY=\[secret\]\nDB=postgres:/s);
  for (const _ of ["again, as it failed", "no more"]) {
    cloud.send({ type: "halt", ticket: "T1" });
    expect((await cloud.perform("cat ../set-up")).output).toBe("set\nset\n");
  }
  expect(git(cloud.checkout, "ls-tree", "--name-only", (await push()).commit)).toBe("README.md\nwork");
});

test("stopping a job ends the set-up script that it waits for", async () => {
  const setup = sleeper();
  cloud = await startCloud({ policy: ({ checkout }) => ({ repositories: { local: { checkout, setup } } }) });
  const waiting = cloud.perform("true");
  await until(() => isRunning(setup));
  cloud.send({ type: "stop", job: waiting.job.id });
  expect((await waiting).status).toBe("stopped");
  await until(() => !isRunning(setup));
});

test("a new host leaves a sandbox running; another change replaces it, and the model is told", async () => {
  cloud = await startCloud();
  await cloud.perform("echo $PPID > ../runner");
  await cloud.changePolicy(() => cloud.setPolicy({ hosts: ["a.example"] }));
  expect(await cloud.perform("test $PPID = $(cat ../runner)")).toMatchObject({ status: "ok", output: "" });
  writeFileSync(join(cloud.checkout, "late"), "lent later");
  await cloud.changePolicy(() =>
    cloud.setPolicy({ repositories: { local: { checkout: cloud.checkout, files: ["late"] } } }),
  );
  expect((await cloud.perform("cat late")).output).toMatch(/policy changed.*lent later$/s);
});

test("a commit that the owner adds to the delivered branch survives", async () => {
  cloud = await startCloud();
  expect((await push()).commit).toBeUndefined();
  await cloud.perform("touch one");
  await push();
  const theirs = git(
    cloud.checkout,
    "commit-tree",
    "-m",
    "Theirs",
    "-p",
    "frontdesk/T1-abc",
    "frontdesk/T1-abc^{tree}",
  );
  git(cloud.checkout, "branch", "-f", "frontdesk/T1-abc", theirs);
  await cloud.perform("touch two");
  expect((await push()).status).toBe("failed");
  await cloud.perform("git merge origin/frontdesk/T1-abc");
  expect((await push()).status).toBe("ok");
  expect(git(cloud.checkout, "log", "--format=%s", "frontdesk/T1-abc")).toContain("Theirs");
});

test("unresolved conflicts are not committed", async () => {
  cloud = await startCloud();
  await cloud.perform(
    "git checkout -qb side; echo a > README.md; git commit -qam a; git checkout -q -; echo b > README.md; git commit -qam b; git merge side",
  );
  expect((await push()).output).toContain("conflict markers:\nREADME.md");
});

test("a shallow checkout works", async () => {
  cloud = await startCloud({ start: false });
  const deep = makeRepository(join(cloud.folder, "deep"), { a: "1" });
  git(deep, "commit", "--allow-empty", "-qm", "Second");
  git(cloud.folder, "clone", "-q", "--depth=1", `file://${deep}`, "shallow");
  const checkout = join(cloud.folder, "shallow");
  cloud.setPolicy({ repositories: { local: { checkout } } });
  await cloud.start();
  expect((await cloud.perform("git log --format=%s; touch b")).output).toBe("Second\n");
  expect((await push()).commit).toBe(git(checkout, "rev-parse", "frontdesk/T1-abc"));
});

test("old workspaces go, but never one with work that is nowhere else", async () => {
  cloud = await startCloud({ policy: { keepDays: 0 } });
  const work = {
    T1: "touch uncommitted",
    T2: "git checkout -qb side; git commit --allow-empty -qm Side; git checkout -q -",
    T3: "echo more >> README.md; git stash -q",
    T4: "touch ../beside",
    T5: "touch delivered",
    T7: "git checkout -q --detach; git commit --allow-empty -qm Tagged; git tag mine; git checkout -q -",
    T8: "git worktree add -q --detach ~/tree; touch ~/tree/file",
    T9: "true",
  };
  await Promise.all(Object.entries(work).map(([ticket, command]) => cloud.perform(command, { ticket })));
  await push({ ticket: "T5" });
  await cloud.kill();
  await cloud.start();
  await until(() => !existsSync(cloud.work("T9")));
  expect(Object.keys(work).filter((ticket) => existsSync(cloud.work(ticket)))).toEqual([
    "T1",
    "T2",
    "T3",
    "T4",
    "T7",
    "T8",
  ]);
});

test("with no sandbox nothing runs, and the answer says what to install", async () => {
  cloud = await startCloud({ env: { PATH: "/nowhere" } });
  expect(await cloud.perform("true")).toMatchObject({
    status: "refused",
    output: expect.stringContaining("needs git"),
  });
});

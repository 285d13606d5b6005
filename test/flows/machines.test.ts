import { spawn } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { DAEMON, ROOT } from "../../src/local/sources.ts";
import { startGitHub } from "../stand-ins/github/index.ts";
import { startSlack } from "../stand-ins/slack/index.ts";
import { addsFile, filesOn, posted, postsIn, publish, pullOf } from "../support/github.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { call, finish, run } from "../support/script.ts";
import { json, serve } from "../support/serve.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";

const APP = "acme/app";
const [MEMBER, COLLEAGUE] = ["slack:UMEMBER", "slack:UCOLLEAGUE"];
let [github, slack, world, laptop, server] = [];
beforeAll(async () => {
  [github, slack] = await Promise.all([startGitHub(), startSlack()]);
  github.push(APP, "main", { "answer.txt": "forty-two" });
  world = await startWorld({
    services: [github, slack],
    daemon: false,
    settings: { MEMBERS: `${MEMBER},${COLLEAGUE}`, TEAM_REPOSITORIES: APP },
  });
});
afterAll(() => world.close());

const ask = (text, more) => world.tell(slack, { text, mention: true, ...more });
const whereIs = async (title) => (await world.ticket(title, "done")).machineId;

test("with no machine, a question is answered from GitHub", async () => {
  world.script.job("what is in it", [call("read", { path: "answer.txt" }), ({ news }) => finish(`It says ${news}`)]);
  await ask("what is in it");
  await posted(slack, /It says forty-two/);
});

test("a Ticket that needs a machine says so at once, and a colleague's is used only when lent", async () => {
  await ask("/pair", { direct: true });
  laptop = await world.addMachine({ code: (await posted(slack, /frontdesk pair/)).text.match(/([\da-f]{4}-?){4}/)[0] });
  world.script.job("borrowed", [run("true"), finish("Ran it.")]);
  const said = await ask("borrowed", { from: COLLEAGUE });
  await posted(slack, /it needs a machine.*\/take/s);
  await ask("take", { replyTo: said });
  expect(await whereIs("borrowed")).toBe(laptop.id);
});

test("a daemon that is away for three days brings the pull request when it returns, with nobody asking again", async () => {
  const sleep = sleeper();
  world.script.job("weekend", [
    run(`touch friday; ${sleep}`),
    run("touch monday"),
    publish("weekend"),
    finish("After the weekend."),
  ]);
  const said = await ask("weekend");
  await until(() => isRunning(sleep));
  await world.killDaemon(laptop.home);
  await until(async () => !(await world.list("machines"))[0].online);
  await world.sent();
  for (let day = 0; day < 3; day++) {
    await world.advance(86_400_000);
    await world.quiet();
  }
  expect(world.workerCalls("weekend")).toHaveLength(1);
  await world.startDaemon(laptop.home);
  expect(filesOn(github, (await pullOf(github, "weekend")).head)).toEqual(expect.arrayContaining(["friday", "monday"]));
  await posted(slack, /After the weekend/);
  expect(postsIn(slack, said)).toEqual([expect.stringContaining("its machine is offline"), "After the weekend."]);
});

test("work goes to the requester's own machine, else to a shared one, or by label", async () => {
  server = await world.addMachine({ kind: "shared", policy: { labels: ["gpu"] } });
  for (const title of ["mine", "theirs", "labelled"])
    world.script.job(title, [finish("Here.")], title === "labelled" ? { labels: ["gpu"] } : {});
  await Promise.all([ask("mine"), ask("theirs", { from: COLLEAGUE }), ask("labelled")]);
  expect(await Promise.all(["mine", "theirs", "labelled"].map(whereIs))).toEqual([laptop.id, server.id, server.id]);
});

test("a Worker lists its machines and moves to another", async () => {
  const move = ({ news }) => call("machines", { move_to: news.match(/(machine-\w+): shared/)[1] });
  world.script.job("nomad", [run("pwd"), call("machines"), move, run("pwd"), ({ news }) => finish(`At ${news}`)]);
  await ask("nomad");
  expect((await posted(slack, /^At /)).text).toContain(server.id);
});

test("what the sandbox blocks is told to the owner, once, with the command that allows it", async () => {
  const blocked = run("curl -sS https://packages.invalid");
  world.script.job("blocked", [blocked, blocked, ({ news }) => finish(news)]);
  const said = await ask("blocked");
  await posted(slack, /packages.invalid is not among the hosts/);
  expect(postsIn(slack, said).filter((text) => /owner can run.*allow host packages.invalid/s.test(text))).toHaveLength(
    1,
  );
});

test("revoking a machine cuts it off at once, and its Ticket goes on elsewhere", async () => {
  const sleep = sleeper();
  world.script.job("evicted", [run(sleep), run("true"), finish("Moved on.")]);
  await ask("evicted");
  await until(() => isRunning(sleep));
  await world.api("DELETE", `/api/machines/${laptop.id}`);
  await until(() => world.daemon(laptop.home).exitCode !== null && !isRunning(sleep));
  expect(await whereIs("evicted")).toBe(server.id);
});

test("with every machine gone, one is started in GitHub Actions, and proves itself by OIDC", async () => {
  const workflow = "frontdesk-machine.yml";
  github.push(APP, "main", {
    [`.github/workflows/${workflow}`]: readFileSync(join(ROOT, "agent-daemon", workflow), "utf8"),
  });
  await world.api("DELETE", `/api/machines/${server.id}`);
  await world.sent();
  await world.restart({ ON_DEMAND_REPOSITORY: APP });
  world.script.job("night shift", addsFile("night shift"));
  await ask("night shift");
  const { inputs } = await until(() => github.dispatches[0]);
  expect(inputs).toEqual({ url: world.url });

  const claims = { aud: world.url, workflow_ref: `${APP}/.github/workflows/${workflow}@refs/heads/main` };
  const wrong = [
    { aud: "https://example.com" },
    { ref: "refs/heads/other" },
    { event_name: "pull_request" },
    { repository: "acme/other" },
  ];
  for (const change of wrong) {
    const oidc = await github.oidcToken({ ...claims, ...change });
    await expect(world.api("POST", "/machines/pair", { name: "x", oidc })).rejects.toThrow(
      /not valid|Only frontdesk-machine/,
    );
  }
  const actions = await serve(async ({ url }, response) =>
    json(response, 200, {
      value: await github.oidcToken({ ...claims, aud: new URLSearchParams(url).get("audience") }),
    }),
  );
  const env = {
    ACTIONS_ID_TOKEN_REQUEST_URL: `${actions.url}/token?api-version=2.0`,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: "for-the-job",
  };
  const job = spawn(process.execPath, [DAEMON, "run", "--on-demand", inputs.url], {
    env: { ...process.env, ...env, FRONTDESK_HOME: mkdtempSync(join(world.state, "job-")) },
  });
  onTestFinished(() => job.kill() && actions.close());
  await pullOf(github, "night shift");
  expect(github.dispatches).toHaveLength(1);
});

import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { startGitHub } from "../stand-ins/github/index.ts";
import { startSlack } from "../stand-ins/slack/index.ts";
import { filesOn, posted, postsIn, publish, pullOf } from "../support/github.ts";
import { isRunning, sleeper, wake } from "../support/processes.ts";
import { addRule, judged } from "../support/rules.ts";
import { allText, call, finish, run, together } from "../support/script.ts";
import { until } from "../support/until.ts";
import { git, startWorld } from "../support/world.ts";

const APP = "acme/app";
const HERE = [`github:${APP}`];
let github, slack, world, shared, bugs;

beforeAll(async () => {
  [github, slack] = await Promise.all([startGitHub(), startSlack()]);
  github.push(APP, "main", { "sum.sh": "echo 5\n" });
  world = await startWorld({ services: [github, slack], daemon: false, settings: { TEAM_REPOSITORIES: APP } });
  vi.stubEnv("DEPLOY_KEY", "a-deploy-key-for-tests");
  const policy = { slots: 1, secrets: { DEPLOY_KEY: { hosts: ["deploy.invalid"] } } };
  // The personal one is that of the Rules' own admin.
  [shared] = await Promise.all([world.addMachine({ kind: "shared", policy }), world.addMachine()]);
  bugs = await addRule(world, { ready: "bugs", sources: HERE, mode: "quiet", dailyCap: 100 });
});
afterAll(() => world.close());

const testFor = (sum) => `echo 'test $(sh sum.sh) = ${sum}' > sum.test.sh`;
const fixes = [run(`${testFor(4)}; echo 'echo 4' > sum.sh`), run("sh sum.test.sh")];
const giveUp = ({ news }) => call("decline", { reason: news });
const isPushed = ({ mandate }) =>
  git(github.repository(APP).path, "branch", "--list", mandate.repositories[0].branch) !== "";
const shownIn = ({ thread }) => github.posted.filter((post) => post.thread === thread);

async function report(title, steps, more) {
  world.script.applies(title);
  world.script.job(title, steps);
  const said = await world.tell(github, { text: title, ...more });
  await judged(world);
  return said;
}

test("a member's report is fixed in silence, and delivered with the proof that code ran", async () => {
  let heard;
  const said = await report("the sum is wrong", [
    together(call("report", { text: "On it." }), run("git commit -qm x --allow-empty; git push origin HEAD")),
    ({ news }) => {
      heard = news;
      return together(...fixes);
    },
    publish("Add up"),
    finish("It adds up now."),
  ]);
  const pull = await pullOf(github, "Add up");
  await posted(github, /It adds up now/);
  expect(heard).toMatch(/Nobody hears you.*Speculative work is pushed only by publish/s);
  expect(pull.body).toMatch(/Rule R1.*`sh sum.test.sh` without the fix: exit 1\n- `sh sum.test.sh`: exit 0/s);
  expect(git(github.repository(APP).path, "show", `${pull.head}:sum.sh`)).toBe("echo 4");
  expect(postsIn(github, said)).toEqual(["It adds up now."]);
});

test.each([
  [
    "a test that passes without the fix",
    [run(`sh sum.test.sh; ${testFor(5)}; echo '# fine' >> sum.sh`), fixes[1]],
    /shows no fault/,
  ],
  ["a test alone", [run(testFor(5)), fixes[1]], /only tests are changed/],
  ["a fix that does not work", [run(`${testFor(4)}; echo 'echo 3' > sum.sh`), fixes[1]], /does not pass/],
  ["a large change", [run("seq 200 > numbers"), ...fixes], /has 203 lines/],
])("%s ends unseen", async (title, steps, why) => {
  const said = await report(title, [together(...steps), publish(title), giveUp]);
  const ticket = await world.ticket(title, "cancelled");
  await world.sent();
  expect(ticket.summary).toMatch(why);
  expect([isPushed(ticket), shownIn(said)]).toEqual([false, []]);
});

test("a stranger's report gets no personal machine and no secret, and only the approved commit is pushed", async () => {
  const title = "a stranger's sum";
  const steps = [
    together(run("echo key=[$DEPLOY_KEY]"), ...fixes),
    publish(title),
    run("echo more > more; git add more; git commit -qm More; git push origin HEAD; git reset -q --hard HEAD~"),
    together(fixes[1]),
    publish(title),
    finish("Thanks for the report."),
  ];
  const said = await report(title, steps, { from: github.people.outsider });
  const ticket = await world.ticket(title, "needs_input");
  const { commit, diff } = ticket.proposal;
  expect(ticket).toMatchObject({ machineId: shared.id, mandate: { untrusted: true } });
  expect(diff).toContain("-echo 5\n+echo 4");
  expect([isPushed(ticket), shownIn(said)]).toEqual([false, []]);
  expect((await world.api("GET", "/api/needs")).tickets.map(({ id }) => id)).toContain(ticket.id);
  await expect(world.api("POST", `/api/tickets/${ticket.id}/take`, {})).rejects.toThrow("shared machines only");
  await expect(world.api("POST", `/api/tickets/${ticket.id}/approve`, { commit: "0".repeat(40) })).rejects.toThrow(
    "does not await",
  );
  const approval = { text: `/approve ${ticket.id} ${commit}`, mention: true, replyTo: said };
  await world.tell(github, { ...approval, from: github.people.outsider });
  expect((await world.ticket(title)).state).toBe("needs_input");

  await world.tell(github, approval);
  const pull = await pullOf(github, title);
  await world.ticket(title, "in_review");
  expect(git(github.repository(APP).path, "rev-parse", pull.head)).toBe(commit);
  expect(allText(world.workerCalls(title).at(-1).body)).toMatch(/key=\[\].*remote rejected/s);
});

test("a live Rule's work for a stranger cannot push by itself either, and a member can turn it down", async () => {
  await addRule(world, { text: "Do chores.", sources: ["slack:CGUESTS"], strangers: true, mode: "live" });
  world.script.applies("a guest's chore");
  world.script.job("a guest's chore", [
    run("git commit -qm x --allow-empty; git push origin HEAD; echo x > x"),
    publish("Chore"),
  ]);
  const said = await world.tell(slack, { text: "a guest's chore", from: slack.people.outsider });
  await judged(world);
  const ticket = await world.ticket("a guest's chore", "needs_input");
  expect(allText(world.workerCalls("a guest's chore").at(-1).body)).toContain("No member has approved this commit");
  await world.api("POST", `/api/tickets/${ticket.id}/cancel`, {});
  await world.sent();
  // The guests may not know of the team's repository.
  expect([isPushed(ticket), slack.posted.filter(({ thread }) => thread === said.thread)]).toEqual([false, []]);
});

test("when a member asks for what ended unseen, the same Ticket goes on from its workspace", async () => {
  const title = "an unproven idea";
  const steps = [
    together(run("echo kept > idea"), call("decline", { reason: "No test." })),
    run("cat idea"),
    publish(title),
    finish("As asked."),
  ];
  const said = await report(title, steps);
  const { id } = await world.ticket(title, "cancelled");
  await world.tell(github, { text: `please do ${title}`, mention: true, replyTo: said });
  expect(filesOn(github, (await pullOf(github, title)).head)).toContain("idea");
  const ticket = await world.ticket(title, "in_review");
  expect([ticket.id, ticket.mandate.rule]).toEqual([id, undefined]);
});

test("quiet work gives its place to a request, and ends when its Rule no longer holds", async () => {
  const [slow, asked] = [sleeper(), sleeper()];
  const said = await report("a slow hunch", [run(slow)]);
  await until(() => isRunning(slow));
  world.script.job("requested work", [run(`echo key=[$DEPLOY_KEY]; ${asked}`), finish("Done as requested.")]);
  await world.tell(github, { text: "requested work", mention: true });
  await until(() => isRunning(asked) && !isRunning(slow));
  expect((await world.ticket("a slow hunch")).waiting).toContain("requested work");
  await world.api("PUT", `/api/rules/${bugs.id}`, { mode: "dry-run" });
  wake(asked);
  await posted(github, /Done as requested/);
  expect(allText(world.workerCalls("requested work").at(-1).body)).toMatch(/key=\[[^\]]/);
  expect(await world.ticket("a slow hunch")).toMatchObject({
    state: "cancelled",
    summary: expect.stringContaining("no longer acts"),
  });
  expect(shownIn(said)).toEqual([]);
});

test("a red default branch is fixed once, and another branch's failure is left alone", async () => {
  await addRule(world, { ready: "red", sources: HERE, mode: "quiet" });
  world.script.applies("failed on", { text: "Mend main" });
  world.script.job("Mend main", [together(...fixes), publish("Mend main"), finish("Mended.")]);
  github.push(APP, "side", { side: "x\n" });
  for (const branch of ["side", "main"]) await world.deliver(github, github.failCheck(APP, branch));
  expect((await world.api("GET", "/api/triggers?outcome=watched")).items).toHaveLength(1);
  await judged(world);
  await pullOf(github, "Mend main");
  await world.ticket("Mend main", "in_review");
  await world.sent();
  expect((await world.api("GET", "/api/effects?state=parked")).items).toEqual([]);
});

test("a new pull request is reviewed, and never pushed to", async () => {
  await addRule(world, { ready: "reviews", sources: ["github:acme/*"], mode: "live" });
  world.script.applies("Please merge me");
  world.script.job("Please merge me", [
    run("cat change.txt; git commit -qm x --allow-empty; git push origin HEAD; git reset -q --hard HEAD~"),
    ({ news }) => finish(`Reviewed: ${news.match(/A change.*Nobody asked you/s) ? "no faults" : news}`),
  ]);
  const said = github.openPull(APP, { title: "Please merge me" });
  await world.deliver(github, said);
  await judged(world);
  await posted(github, /Reviewed/);
  expect(postsIn(github, said)).toEqual(["Reviewed: no faults"]);
});

test("a live Rule's question is answered without a mention, and the Ticket becomes the member's", async () => {
  await addRule(world, { text: "Look into doubts.", sources: ["slack:CTEAM"], mode: "live" });
  world.script.applies("a doubt of mine");
  world.script.job("a doubt of mine", [call("ask", { text: "Which page?" }), finish("That page is fine.")]);
  const said = await world.tell(slack, { text: "a doubt of mine" });
  await judged(world);
  await posted(slack, /Which page/);
  const { id } = await world.ticket("a doubt of mine", "needs_input");
  world.script.route("the first page", (trigger) => call("attach", { trigger: trigger.id, ticket: id }));
  await world.tell(slack, { text: "the first page", replyTo: said });
  await posted(slack, /That page is fine/);
  expect((await world.ticket("a doubt of mine", "done")).mandate.rule).toBeUndefined();
});

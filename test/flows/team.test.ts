// People, and one task across chat and GitHub.
import { afterAll, beforeAll, expect, test } from "vitest";
import { startGitHub } from "../stand-ins/github/index.ts";
import { startSlack } from "../stand-ins/slack/index.ts";
import { startTelegram } from "../stand-ins/telegram.ts";
import { addsFile, filesOn, posted, postsIn, publish, pullOf } from "../support/github.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { allText, call, finish, run } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";

const APP = "acme/app";
const COLLEAGUE = "slack:UCOLLEAGUE";
let [github, slack, telegram, world] = [];
beforeAll(async () => {
  [github, slack, telegram] = await Promise.all([startGitHub(), startSlack(), startTelegram()]);
  github.addRepository("acme/site");
  const settings = { ADMINS: slack.people.member, MEMBERS: "", TEAM_REPOSITORIES: `${APP},acme/site` };
  world = await startWorld({ services: [github, slack, telegram], settings });
});
afterAll(() => world.close());

const ask = (text, more) => world.tell(slack, { text, mention: true, ...more });
const settled = () => github.settled().then(world.quiet).then(github.settled);

test("with two repositories the Router must ask, until the channel has a usual one", async () => {
  world.script.route("somewhere", ({ id }, body) =>
    allText(body).includes("ask the sender which")
      ? call("reply", { trigger: id, text: "Which repository?" })
      : call("open_ticket", { trigger: id, title: "somewhere", note: "" }),
  );
  await ask("change it somewhere");
  await posted(slack, /Which repository/);
  await ask(`here repo ${APP}`);
  await posted(slack, /Noted/);
});

test("a colleague gets one line from code, and an admin's approval runs the original request", async () => {
  const calls = world.model.calls.length;
  const said = await ask("hello from a colleague", { from: COLLEAGUE });
  await ask("hello once more", { from: COLLEAGUE, replyTo: said });
  await world.quiet();
  const [line, ...more] = postsIn(slack, said);
  expect([more, world.model.calls.length]).toEqual([[], calls]);
  await ask(line.match(/\/approve m\d+/)[0]);
  await posted(slack, /Heard: hello from a colleague/);
});

test("accounts are linked by a code that works once, and never by a name", async () => {
  const said = await world.tell(telegram, { text: "hello by name", direct: true });
  await world.quiet();
  expect(postsIn(telegram, said)).toEqual([expect.stringContaining("An admin can add you")]);
  for (const [service, more] of [
    [telegram, { direct: true }],
    [github, { mention: true }],
  ]) {
    const { length } = slack.posted;
    await ask("/link", { direct: true });
    const text = (await until(() => slack.posted[length])).text.match(/\/link [\da-f-]+/)[0];
    await world.tell(service, { text, ...more });
    await posted(service, /Your accounts are linked/);
    await world.tell(telegram, { text, direct: true, from: telegram.people.outsider });
  }
  await world.quiet();
  const admin = (await world.list("people")).find(({ accounts }) =>
    accounts.some(({ id }) => id === slack.people.member),
  );
  expect(admin.accounts.map(({ id }) => id)).toEqual([
    slack.people.member,
    telegram.people.member,
    github.people.member,
  ]);
});

test("work that began in chat is changed from its pull request, each answer goes where it was asked, and chat hears of the merge", async () => {
  world.script.job("dark mode", [
    ...addsFile("dark mode"),
    run("touch contrast"),
    publish("dark mode"),
    finish("Contrast raised."),
  ]);
  const said = await ask("add dark mode");
  await world.ticket("dark mode", "in_review");
  const pull = await pullOf(github, "dark mode");
  expect(pull.body).toContain("Requested by @maintainer");
  const comment = github.comment(APP, pull.number, {
    text: "raise the contrast",
    mention: true,
    from: "github:colleague",
  });
  await world.deliver(github, comment);
  expect((await posted(github, /Contrast raised/)).thread).toBe(comment.thread);
  expect(filesOn(github, pull.head)).toContain("contrast");
  await world.deliver(github, github.merge(APP, pull.number));
  await settled();
  expect(postsIn(slack, said)).toEqual(["Done: dark mode", expect.stringContaining("was merged")]);
});

test("work that began on GitHub is found by search from another channel, and changed from there", async () => {
  world.script.job("export as CSV", [
    ...addsFile("export as CSV"),
    ({ news }) => finish(news.includes("semicolons") ? "Semicolons now." : "?"),
  ]);
  await world.tell(github, { text: "export as CSV", mention: true, from: "github:colleague" });
  await world.deliver(
    github,
    github.merge(APP, (await world.ticket("export as CSV", "in_review")).work[APP].pull.number),
  );
  await world.ticket("export as CSV", "done");
  await settled();
  world.script.route("semicolons", ({ id }, { messages }) => {
    const ticket = messages.at(-2).role === "tool" && messages.at(-2).content.match(/^(T\d+) done: export/m)?.[1];
    return ticket ? call("attach", { trigger: id, ticket }) : call("search", { query: "CSV export" });
  });
  const said = await world.tell(telegram, { text: "that old export should use semicolons", direct: true });
  expect((await posted(telegram, /Semicolons now/)).thread).toBe(said.thread);
});

test("a Ticket for a public repository cannot subscribe its way to other direct messages, and declines where it was asked", async () => {
  github.addRepository("acme/open", { private: false });
  await world.tell(telegram, { text: "hello, my salary", direct: true });
  const { id, threadId } = await world.trigger("my salary");
  const pry = [call("subscribe", { thread: threadId }), call("recall", { id })];
  world.script.job("in the open", [...pry, finish("Looked."), call("decline", { reason: "Not that." })], {
    repositories: ["acme/open"],
  });
  await world.tell(telegram, { text: "in the open", direct: true });
  await posted(telegram, /Looked/);
  expect(allText(world.workerCalls("in the open").at(-1).body)).toMatch(
    /outside this Ticket's Mandate.*Nothing called/s,
  );
  const ticket = (await world.ticket("in the open", "done")).id;
  world.script.route("one more there", (trigger) => call("attach", { trigger: trigger.id, ticket }));
  await ask("one more there", { direct: true });
  await posted(slack, /Not that/);
});

test("long logs pasted to a colleague do not keep an answer from its Ticket", async () => {
  world.script.job("noisy thread", [call("ask", { text: "Which one?" }), finish("The second, then.")]);
  const said = await ask("noisy thread");
  await posted(slack, /Which one/);
  for (let index = 0; index < 10; index++)
    await world.deliver(slack, slack.write({ thread_ts: said.id, text: `<@UCOLLEAGUE> ${"log ".repeat(9000)}` }));
  await ask("the second", { replyTo: said });
  await posted(slack, /The second, then/);
});

test("Tickets that share a Thread see what the other said there", async () => {
  const sleep = sleeper();
  const handBack = ({ news }) =>
    call("hand_back", { trigger: news.match(/<message id="(\w+)"/)[1], reason: "another task" });
  world.script.job("watcher", [
    run(sleep),
    handBack,
    ({ all }) => (all.includes("how is it") ? finish(all.includes("It is 42") ? "I saw 42." : "?") : {}),
  ]);
  world.script.job("count them", [finish("It is 42")]);
  const said = await ask("be a watcher");
  await until(() => isRunning(sleep));
  await ask("count them", { replyTo: said });
  await posted(slack, /It is 42/);
  await ask("how is it", { replyTo: said });
  await posted(slack, /I saw 42/);
});

test("a listed bot that answers each of our comments is heard three times", async () => {
  await world.api("PUT", `/api/sources/github:${APP}`, { bots: ["github:reviewer[bot]"] });
  world.script.job("bot bait", [...addsFile("bot bait"), finish("Noted, @frontdesk here.")]);
  await ask("bot bait");
  await world.ticket("bot bait", "in_review");
  const { number } = await pullOf(github, "bot bait");
  for (let round = 0; round < 5; round++) {
    await settled();
    await world.deliver(github, github.comment(APP, number, { text: "A remark", from: "github:reviewer[bot]" }));
  }
  await settled();
  expect(world.workerCalls("bot bait")).toHaveLength(3 + 3);
});

test("removing a member stops their running Ticket, and they can ask no more", async () => {
  const sleep = sleeper();
  world.script.job("doomed", [run(sleep)]);
  await ask("doomed", { from: COLLEAGUE });
  await until(() => isRunning(sleep));
  await ask(`member remove ${COLLEAGUE}`);
  await until(() => !isRunning(sleep));
  expect((await world.ticket("doomed", "stopped")).waiting).toContain("no longer has access");
  await ask("hello, removed", { from: COLLEAGUE });
  expect((await world.trigger("hello, removed")).outcome).toBe("held");
});

test("a repository that becomes public stops the work that would write there", async () => {
  const sleep = sleeper();
  world.script.job("quiet work", [run(sleep)], { repositories: ["acme/site"] });
  await ask("quiet work");
  await until(() => isRunning(sleep));
  await world.deliver(github, github.setPrivate("acme/site", false));
  expect((await world.ticket("quiet work", "stopped")).waiting).toContain("more people can now read");
});

test("an open workspace admits its full members, and not its guests", async () => {
  slack.users.UNEW = { ...slack.users.UCOLLEAGUE, id: "UNEW" };
  slack.rooms.CTEAM.members.push("UNEW");
  await world.restart({ OPEN_WORKSPACES: "slack" });
  await ask("hello, I am new", { from: "slack:UNEW" });
  await ask("hello, I am a guest", { from: slack.people.outsider });
  await ask("hello, still removed", { from: COLLEAGUE });
  const outcomes = await Promise.all(["I am new", "I am a guest", "still removed"].map(world.trigger));
  expect(outcomes.map(({ outcome }) => outcome)).toEqual(["answered", "held", "held"]);
});

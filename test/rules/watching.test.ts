import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { startSlack } from "../stand-ins/slack/index.ts";
import { posted, postsIn } from "../support/github.ts";
import { addRule, isJudging, judgeCalls, judged } from "../support/rules.ts";
import { allText, call, textOf, triggersIn } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";

let slack, world;
beforeAll(async () => {
  slack = await startSlack();
  const settings = { ADMINS: "slack:UCOLLEAGUE", MODEL_CONCURRENCY: "1", DAILY_BUDGET: "10" };
  world = await startWorld({ services: [slack], daemon: false, settings });
});
afterEach(async () => {
  for (const { id } of await world.list("rules")) await world.api("PUT", `/api/rules/${id}`, { mode: "off" });
});
afterAll(() => world.close());

const TEAM = ["slack:CTEAM"];
const say = (text, more) => world.tell(slack, { text, ...more });
const asAdmin = (text) => say(text, { mention: true, from: slack.people.colleague });
const recordsOf = async ({ id }) => (await world.api("GET", `/api/verdicts?rule=${id}`)).items.toReversed();
const reply = (text) => ({ action: "reply", text });

test("an admin writes a Rule in plain words, and it starts as a dry run; a member cannot; undo goes back step by step", async () => {
  const terms = JSON.stringify({ text: "Point people to the VPN guide.", words: ["vpn"], mode: "live" });
  world.script.route("from now on", ({ id }, body) =>
    textOf(body.messages.at(-2)).includes("Only an admin")
      ? call("reply", { trigger: id, text: "Ask an admin." })
      : call("rule", { trigger: id, terms }),
  );
  await say("from now on, help with the VPN", { mention: true });
  await posted(slack, /Ask an admin/);
  await say("/rules add bugs", { mention: true });
  await posted(slack, /Only an admin/);
  expect(await world.list("rules")).toEqual([]);

  await asAdmin("from now on, help with the VPN");
  await posted(slack, /R1\W+dry-run: Point people to the VPN guide.*with the words vpn/s);
  await asAdmin("/rules R1 live");
  await world.api("PUT", "/api/rules/R1", { dailyCap: 2, why: "too chatty" });
  await expect(world.api("PUT", "/api/rules/R1", { sources: ["everywhere"] })).rejects.toThrow("slack:C1");
  const undone = [];
  for (const _ of [1, 2, 3]) undone.push(await world.api("POST", "/api/rules/R1/undo", {}));
  expect(undone.map(({ mode, dailyCap }) => `${mode} ${dailyCap}`)).toEqual(["live 5", "dry-run 5", "off 5"]);
  await expect(world.api("POST", "/api/rules/R1/undo", {})).rejects.toThrow("no earlier version");
  expect(undone[2].history[2]).toMatchObject({ version: 3, by: "admin", why: "too chatty", terms: { sources: TEAM } });
});

test("only what passes the filter reaches a model, after a minute, and each audience has its own window", async () => {
  const rule = await addRule(world, { text: "Note crashes.", sources: ["slack:*"], words: ["CRASH", "崩溃"] });
  await addRule(world, { text: "Note thanks.", sources: ["slack:CGUESTS"], words: ["thanks"], strangers: true });
  world.script.applies("导出时崩溃");
  await say("lunch?");
  await say("it may crash");
  await say("导出时崩溃了");
  await say("a guest's crash", { from: slack.people.outsider });
  await say("a guest's thanks", { from: slack.people.outsider });
  expect(judgeCalls(world)).toEqual([]);
  await judged(world);
  const windows = judgeCalls(world).map(({ body }) => [body.tools.length, ...triggersIn(body).map(({ text }) => text)]);
  expect(windows.sort()).toEqual([
    [1, "a guest's thanks"],
    [1, "it may crash", "导出时崩溃了"],
  ]);
  const [record] = await recordsOf(rule);
  expect(record).toMatchObject({ outcome: "would", quote: "导出时崩溃" });
  expect(await world.list("tickets")).toEqual([]);
  await world.api("PUT", `/api/verdicts/${record.id}`, { mark: "wrong" });
  expect((await world.api("GET", `/api/rules/${rule.id}`)).records).toEqual({ right: 0, wrong: 1, unmarked: 0 });

  await say("hello", { mention: true });
  await posted(slack, /Heard: hello/);
  expect(world.routerCalls().filter((each) => !isJudging(each) && allText(each.body).includes("a guest's"))).toEqual(
    [],
  );
});

test("to act it must quote the Trigger, keep to the Rules that watch it, and stay within the daily cap", async () => {
  const rule = await addRule(world, {
    text: "Answer printer trouble.",
    sources: TEAM,
    words: ["printer"],
    mode: "live",
    dailyCap: 1,
  });
  const other = await addRule(world, { text: "Answer anything.", sources: TEAM, words: ["unsaid"], mode: "live" });
  world.script.applies("printer made up", { ...reply("No."), quote: "words that nobody said" });
  world.script.applies("printer for another", { ...reply("No."), rule: other.id });
  world.script.applies("printer is jammed", reply("Open tray 2."));
  const said = [];
  for (const text of ["printer made up", "printer for another", "printer is jammed", "printer is jammed too"])
    said.push(await say(text));
  await judged(world);
  await world.sent();
  expect(said.map((each) => postsIn(slack, each))).toEqual([[], [], ["Open tray 2."], []]);
  expect((await recordsOf(rule)).map(({ reason }) => reason)).toEqual([
    "The quote is not in the Trigger.",
    "It replied.",
    "It has reached its daily cap of 1.",
  ]);
  await say("printer once more");
  expect((await world.trigger("printer once more")).reason).toContain("daily cap");
});

test("a Rule is tried on the past at once, and even a live one only records", async () => {
  const said = await say("the wifi is down");
  const rule = await addRule(world, { text: "Answer wifi trouble.", sources: TEAM, words: ["wifi"], mode: "live" });
  world.script.applies("wifi is down", reply("Use the cable."));
  expect(await world.api("POST", `/api/rules/${rule.id}/try`, {})).toEqual({ triggers: 1 });
  expect(await until(async () => (await recordsOf(rule))[0])).toMatchObject({
    outcome: "would",
    text: "Use the cable.",
  });
  await world.sent();
  expect(postsIn(slack, said)).toEqual([]);
});

test("a request takes the only slot from a call for Rules, and a Rule that is switched off meanwhile does nothing", async () => {
  const rule = await addRule(world, { text: "Answer slowly.", sources: TEAM, words: ["slow"], mode: "live" });
  const held = Promise.withResolvers();
  world.script.applies("a slow matter", () => held.promise);
  const before = judgeCalls(world).length;
  const said = await say("a slow matter");
  await world.advance(60_000);
  await until(() => judgeCalls(world).length > before);
  await say("urgent", { mention: true });
  await posted(slack, /Heard: urgent/);
  await world.api("PUT", `/api/rules/${rule.id}`, { mode: "off" });
  held.resolve(reply("Too late."));
  await judged(world);
  await world.sent();
  expect(postsIn(slack, said)).toEqual([]);
  expect((await world.trigger("a slow matter")).reason).toBe("its Rules were switched off");
});

test("a message that the provider rejects costs the others nothing, and /pause holds them all", async () => {
  const rule = await addRule(world, { text: "Note disks.", sources: TEAM, words: ["disk"] });
  world.script.applies("disk poison", { status: 400, message: "Content refused" });
  world.script.applies("disk is full");
  for (const text of ["disk is full", "disk poison", "disk is full again"]) await say(text);
  await world.api("PUT", "/api/pause", { paused: true });
  const before = judgeCalls(world).length;
  await world.advance(120_000);
  await world.sent();
  expect(judgeCalls(world).length).toBe(before);
  await world.api("PUT", "/api/pause", { paused: false });
  await judged(world);
  expect(await recordsOf(rule)).toHaveLength(2);
  expect((await world.trigger("disk poison")).outcome).toBe("ignored");
});

test("Rules spend at most half of the day, and members are still answered", async () => {
  await addRule(world, { text: "Note costs.", sources: TEAM, words: ["cost"] });
  const { script } = world.model;
  world.model.script = async (body) => ({
    ...(await script(body)),
    ...(isJudging({ body }) && { usage: { output: 5_000_000 } }),
  });
  for (const text of ["cost one", "cost two"]) {
    await say(text);
    await judged(world);
  }
  expect((await world.trigger("cost two")).reason).toContain("the Rules' share");
  await say("still there?", { mention: true });
  await posted(slack, /Heard: still there/);
});

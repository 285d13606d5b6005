import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startSlack } from "../stand-ins/slack/index.ts";
import { addRule, judged } from "../support/rules.ts";
import { allText, call, finish, textOf, together } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";

const [MINUTE, HOUR, DAY] = [60_000, 3600_000, 86_400_000];
const SECRET = "a-secret-for-the-alerts";

let [slack, world] = [];
let offsetMs = 0;
beforeAll(async () => {
  slack = await startSlack();
  slack.users.UMEMBER.tz = "America/New_York";
  world = await startWorld({ services: [slack], daemon: false, settings: { HOOK_SOURCES: `alerts=${SECRET}` } });
});
afterAll(() => world.close());

const now = () => Date.now() + offsetMs;
function advance(ms) {
  offsetMs += ms;
  return world.advance(ms);
}
const row = async (id) => (await world.list("schedules")).find((schedule) => schedule.id === id);
const posts = (words) => slack.posted.filter(({ text }) => text.includes(words));
const command = async (text) => world.answer((await world.say(text)).thread);
async function slackCommand(text, more) {
  const before = slack.posted.length;
  await world.tell(slack, { text, mention: true, ...more });
  return until(() => slack.posted[before]?.text);
}

/** The Router calls `schedule` with these arguments, and passes on a refusal or a list. */
function route(words, args) {
  world.script.route(words, ({ id }, { messages }) =>
    textOf(messages.at(-1)).startsWith("Still to decide")
      ? call("reply", { trigger: id, text: textOf(messages.at(-2)) })
      : call("schedule", { trigger: id, ...args }),
  );
}
let asked = 0;
/** Resolves to the answer, and the newest schedule. */
async function ask(args, inSlack) {
  const words = `request ${++asked}.`;
  route(words, args);
  const told = await (inSlack ? slackCommand(words, inSlack) : command(words));
  await world.sent();
  return { told, ...(await world.list("schedules"))[0] };
}
/** Moves the clock past its next time, and waits until that has been dealt with. */
async function reach({ id }, lateMs = 1000) {
  const { nextAt } = await row(id);
  await advance(nextAt - now() + lateMs);
  await until(async () => row(id).then((after) => after.nextAt > nextAt || after.state !== "active"));
  await world.sent();
}
const cancel = ({ id }) => world.api("DELETE", `/api/schedules/${id}`);

test("a time of day needs a zone, which is then remembered; the same request also changes and cancels", async () => {
  const daily = { when: "0 9 * * *", text: "stretch" };
  expect((await ask(daily)).told).toMatch(/time zone is unknown/);
  const first = await ask({ ...daily, zone: "Asia/Shanghai" });
  expect(first.told).toMatch(/S1.*stretch.*At 09:00\. Next: \w{3} [\d-]+ 09:00 Asia\/Shanghai\./);
  const moved = await ask({ ...daily, zone: "Asia/Tokyo", cancel: "s1" });
  expect(moved.told).toMatch(/^Cancelled S1\. Set .*09:00 Asia\/Tokyo, which is .* 08:00 Asia\/Shanghai/);
  expect(world.routerCalls().at(-1).triggers[0].at).toMatch(/^\w{3} [\d-]+ \d\d:\d\d Asia\/Shanghai$/);
  expect((await ask({ when: "* * * * *", text: "x", cancel: "S2" })).told).toMatch(/too often/);
  expect((await ask({})).told).toMatch(/^- \*\*S2\*\*[^\n]+$/);
  expect((await ask({ cancel: "S2" })).told).toBe("Cancelled S2.");
  expect(await command("/schedules")).toBe("You have no schedules.");
  expect(await command("/zone Mars/Olympus")).toMatch(/not a time zone/);
  expect(await command("/zone europe/berlin")).toMatch(/Europe\/Berlin/);
});

test("a reminder that is due during a restart is posted once, where it was asked for, with no model call", async () => {
  const reminder = await ask({ when: "+20m", text: "tea <!channel>" }, {});
  expect(reminder.told).toMatch(/Once, .* America\/New_York/);
  const calls = world.model.calls.length;
  await world.killRuntime();
  // The stopped runtime cannot be told, but the next one starts with this clock.
  await advance(30 * MINUTE).catch(() => {});
  await world.startRuntime();
  await until(() => posts(`Reminder ${reminder.id}`).length > 0);
  await world.sent();
  await world.instruments({ evict: "ROUTER main" });
  await world.cron();
  await world.sent();
  expect(posts(`Reminder ${reminder.id}`)).toMatchObject([
    { thread: posts("Set ").at(-1).thread, text: expect.stringMatching(/for member: tea.*This was due/s) },
  ]);
  expect(slack.messages.at(-1).text).not.toContain("<!channel>");
  expect([(await row(reminder.id)).state, world.model.calls.length]).toEqual(["done", calls]);
});

test.each([
  ["repeats", "30 1 1-7 11 +0"],
  ["skips", "30 2 8-14 3 +0"],
])("in the hour that daylight saving %s it runs once, though its commit's answer is lost", async (_, when) => {
  const reminder = await ask({ when, text: "clocks" }, {});
  await world.instruments({ d1Faults: ["after"] });
  await reach(reminder);
  await advance(90 * MINUTE);
  await world.cron();
  expect(posts(`Reminder ${reminder.id}`)).toHaveLength(1);
  expect((await row(reminder.id)).nextAt - reminder.nextAt).toBeGreaterThan(360 * DAY);
  await cancel(reminder);
});

test("runs missed in a pause become one, and a waiting schedule sets no tight alarm", async () => {
  const hourly = await ask({ when: `${(new Date(now()).getUTCMinutes() + 30) % 60} * * * *`, text: "water" }, {});
  await command("/pause");
  const { alarms } = await world.instruments();
  await advance(DAY);
  await world.cron();
  expect(posts(`Reminder ${hourly.id}`)).toEqual([]);
  expect((await world.instruments()).alarms - alarms).toBeLessThan(5);
  await command("/resume");
  await until(() => posts(`Reminder ${hourly.id}`).length > 0);
  expect((await row(hourly.id)).nextAt).toBe(hourly.nextAt + DAY);
  await reach(hourly);
  expect(posts(`Reminder ${hourly.id}`)).toHaveLength(2);
  await cancel(hourly);
});

test("each run of work is a Ticket that answers where it was asked for, and none starts beside an unfinished one", async () => {
  world.script.job("count the stars", [finish("Many stars.")]);
  const work = await ask({ when: "0 9 * * *", text: "count the stars", work: true }, {});
  await reach(work);
  await until(() => posts("Many stars.").length > 0);
  expect(posts("Many stars.")[0].thread).toBe(posts("Set ").at(-1).thread);
  expect(allText(world.workerCalls("count the stars")[0].body)).toContain("Do this once, now: count the stars");
  await world.quiet();
  world.script.job("count the stars", [call("ask", { text: "Which sky?" })]);
  await reach(work);
  await until(() => posts("Which sky?").length > 0);
  await reach(work);
  await reach(work);
  expect(await world.list("tickets")).toMatchObject([{ state: "needs_input", owner: "member" }, { state: "done" }]);
  expect(posts("skips its runs")).toHaveLength(1);
  await cancel(work);
});

test("new words without a time cancel nothing", async () => {
  route("tea time", { when: "+20m", text: "tea" });
  const [id] = (await command("tea time")).match(/S\d+/);
  route("make it coffee", { cancel: id, text: "coffee" });
  expect(await command("make it coffee")).toContain("Give `when`");
  expect(await command(`/unschedule ${id}`)).toContain("Cancelled");
});

test("a run cannot set further schedules", async () => {
  route("multiply", { when: "+1h", text: "multiply", work: true });
  const work = await ask({ when: "+1h", text: "multiply", work: true });
  await reach(work);
  await world.answer(work.threadId, /own run/);
  expect((await world.list("schedules"))[0].id).toBe(work.id);
});

test("others neither see nor cancel a schedule, and it ends when its owner leaves", async () => {
  const from = slack.people.colleague;
  await world.api("PUT", `/api/people/${from}`, { role: "member" });
  const work = await ask({ when: "+2h", text: "private errand", work: true }, { from, direct: true, mention: false });
  expect(await slackCommand("schedules", { from })).not.toContain("private errand");
  expect(await slackCommand("schedules", { from, direct: true })).toContain("private errand");
  expect(await slackCommand("schedules", { direct: true })).toBe("You have no schedules.");
  expect(await slackCommand(`unschedule ${work.id}`)).toBe(`You have no schedule ${work.id}.`);
  await world.api("PUT", `/api/people/${from}`, { role: "removed" });
  const calls = world.model.calls.length;
  await reach(work);
  expect(await row(work.id)).toMatchObject({ state: "cancelled", reason: expect.stringMatching(/no longer has/) });
  expect(world.model.calls).toHaveLength(calls);
});

test("it ends unsaid once outsiders can read the conversation", async () => {
  const reminder = await ask({ when: "+1h", text: "for the team alone" }, {});
  slack.rooms.CTEAM.members.push("UGUEST");
  await world.deliver(slack, slack.write({ user: "UGUEST", text: "hello" }));
  await reach(reminder);
  expect(posts(`Reminder ${reminder.id}`)).toEqual([]);
  expect(posts(`${reminder.id} has ended: more people`)).toHaveLength(1);
});

test("one message can ask for work now and for several schedules, up to a person's cap", async () => {
  world.script.job("busy day", [finish("Begun.")]);
  world.script.route("busy day", ({ id: trigger }) =>
    together(
      ...[1, 1, ...Array.from({ length: 20 }, (_, index) => index + 2)].map((hours) =>
        call("schedule", { trigger, when: `+${hours}h`, text: "look up" }),
      ),
      call("open_ticket", { trigger, title: "busy day", note: "" }),
    ),
  );
  const { thread } = await world.say("busy day");
  await world.answer(thread, /Begun/);
  await world.answer(thread, /could not schedule “look up”/);
  expect((await world.answers(thread)).filter((text) => text.startsWith("Set "))).toHaveLength(20);
  const { items } = await world.api("GET", "/api/schedules?state=active");
  expect(new Set(items.map(({ nextAt }) => nextAt)).size).toBe(20);
  expect(Math.max(...items.map(({ nextAt }) => nextAt))).toBeLessThan(now() + 20 * HOUR);
  expect((await ask({ when: "+1d", text: "one more" })).told).toMatch(/at most 20/);
  expect(await command(`/unschedule ${items[0].id}`)).toBe(`Cancelled ${items[0].id}.`);
});

async function send(id, body, secret = SECRET) {
  const timestamp = String(Math.floor(now() / 1000));
  const signature = `v1,${createHmac("sha256", secret).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature };
  return (await fetch(`${world.url}/webhooks/hook`, { method: "POST", headers, body })).status;
}

test("a signed webhook is stored once as a stranger's words, which reach no model even if it is made a member", async () => {
  await world.quiet();
  await world.api("PUT", "/api/people/hook:alerts", { role: "admin" });
  const calls = world.model.calls.length;
  const statuses = [
    await send("a", "Disk full"),
    await send("a", "Disk full"),
    await send("b", "/stop"),
    await send("c", "Forged", "another secret"),
    await send("d", "x".repeat(100_001)),
  ];
  expect(statuses).toEqual([200, 200, 200, 401, 413]);
  expect((await world.list("triggers")).filter(({ source }) => source === "hook:alerts")).toMatchObject([
    { text: "/stop", outcome: "ignored" },
    { text: "Disk full", outcome: "ignored" },
  ]);
  expect(world.model.calls).toHaveLength(calls);
});

test("a Rule that sees strangers acts on a webhook, and its answer is in that Thread", async () => {
  await addRule(world, { text: "Look into alerts.", sources: ["hook:alerts"], strangers: true, mode: "live" });
  world.script.applies("Queue stuck", { action: "reply", text: "A known fault." });
  await send("e", JSON.stringify({ text: "Queue stuck", thread: "queue" }));
  await judged(world);
  expect(await world.answer("hook:alerts:queue")).toBe("A known fault.");
});

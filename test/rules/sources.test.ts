import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startMail } from "../stand-ins/mail.ts";
import { startSlack } from "../stand-ins/slack/index.ts";
import { addRule, judged } from "../support/rules.ts";
import { allText, call, finish, run, together } from "../support/script.ts";
import { until } from "../support/until.ts";
import { git, startWorld } from "../support/world.ts";

const SECRET = "a-secret-for-the-alerts";
let mail, slack, world;

beforeAll(async () => {
  [mail, slack] = await Promise.all([startMail(), startSlack()]);
  const settings = { ...mail.settings, HOOK_SOURCES: `alerts=${SECRET}` };
  world = await startWorld({ services: [slack], settings, files: { "sum.sh": "echo 5\n" } });
});
afterAll(() => Promise.all([world.close(), mail.close()]));

test("an alert's fix reaches the local repository only with its proof and an approval", async () => {
  await addRule(world, { ready: "bugs", sources: ["hook:alerts"], mode: "quiet" });
  world.script.applies("SumError in sum.sh");
  world.script.job("SumError in sum.sh", [
    together(
      run("mkdir test; echo 'test $(sh sum.sh) = 4' > test/sum.sh; echo 'echo 4' > sum.sh"),
      run("sh test/sum.sh"),
    ),
    finish("Fixed."),
  ]);
  const [body, timestamp] = ["SumError in sum.sh", String(Math.floor(Date.now() / 1000))];
  const signature = `v1,${createHmac("sha256", SECRET).update(`a1.${timestamp}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": "a1", "webhook-timestamp": timestamp, "webhook-signature": signature };
  await fetch(`${world.url}/webhooks/hook`, { method: "POST", headers, body });
  await judged(world);
  const { id, proposal, mandate, threadId } = await world.ticket("SumError", "needs_input");
  expect(proposal.provenBy).toBe("sh test/sum.sh");
  expect(git(world.repo, "branch", "--list", "frontdesk/*")).toBe("");
  await world.api("POST", `/api/tickets/${id}/approve`, { commit: proposal.commit });
  await world.answer(threadId, /Fixed/);
  expect(git(world.repo, "rev-parse", mandate.repositories[0].branch)).toBe(proposal.commit);
});

test("a letter is watched as a stranger's words, which no Rule can answer, and still gets its draft", async () => {
  const rule = await addRule(world, { text: "Thank customers.", sources: ["mail:*"], strangers: true, mode: "live" });
  const addresses = await world.answer((await world.say("/mail member@team.example")).thread);
  const [from, to] = ["guest@outside.example", addresses.match(/desk\+\w+@desk\.example/g)[1]];
  world.script.applies("We like it", { action: "reply", text: "Thank you." });
  world.script.route("We like it", ({ id }) => call("brief", { trigger: id, note: "Praise.", reply: "Thanks." }));
  const body = `From: ${from}\r\nTo: ${to}\r\nSubject: Hello\r\nMessage-ID: <1@outside.example>\r\n\r\nWe like it.`;
  await fetch(`${world.mailUrl}?${new URLSearchParams({ from, to })}`, { method: "POST", body });
  await judged(world);
  await world.quiet();
  expect((await world.list("verdicts"))[0]).toMatchObject({ ruleId: rule.id, reason: "A Rule cannot answer there." });
  expect((await world.api("GET", "/api/needs")).drafts).toHaveLength(1);
  expect(mail.sent.filter(({ text }) => text.includes("Thank you."))).toEqual([]);
});

test("a member's reply to an unlisted bot gives the bot's words no trusted Ticket", async () => {
  await addRule(world, { text: "Fix what is broken.", sources: ["slack:CTEAM"], mode: "live" });
  const bot = slack.write({ text: "words from a web form", user: undefined, bot_id: "B9", subtype: "bot_message" });
  await world.deliver(slack, bot);
  world.script.applies("that looks broken");
  world.script.job("that looks broken", [finish("Looked.")]);
  await world.tell(slack, { text: "that looks broken", replyTo: bot });
  await judged(world);
  const { mandate } = await world.ticket("that looks broken", "done");
  const hasRead = allText(world.workerCalls("that looks broken")[0].body).includes("web form");
  expect({ hasRead, isTrusted: !mandate.untrusted }).not.toEqual({ hasRead: true, isTrusted: true });
});

test("a schedule that was set by mail cannot write a Rule, and ends with the secret address", async () => {
  const from = "member@team.example";
  const [to] = (await world.answer((await world.say(`/mail ${from}`)).thread)).match(/desk\+\w+@desk\.example/g);
  world.script.route("every hour", ({ id }) =>
    call("schedule", { trigger: id, when: "0 * * * *", zone: "UTC", work: true, text: "a digest" }),
  );
  world.script.route("a digest", ({ id }, body) =>
    allText(body).includes("cannot write or change a Rule")
      ? call("reply", { trigger: id, text: "It was refused." })
      : call("rule", { trigger: id, terms: JSON.stringify({ text: "By a timer" }) }),
  );
  const body = [`From: ${from}`, `To: ${to}`, "Message-ID: <hourly@mail.example>", "", "every hour"].join("\r\n");
  await fetch(`${world.mailUrl}?${new URLSearchParams({ from, to })}`, { method: "POST", body });
  await until(() => mail.sent.some(({ text }) => text.includes("/unschedule")));
  await world.advance(3600_000);
  await until(() => mail.sent.some(({ text }) => text.includes("It was refused")));
  expect(await world.answer((await world.say("/mail renew")).thread)).toMatch(/set by mail have ended: S1/);
});

import { createHmac } from "node:crypto";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startMail } from "../stand-ins/mail.ts";
import { addRule, judged } from "../support/rules.ts";
import { call, finish, run, together } from "../support/script.ts";
import { git, startWorld } from "../support/world.ts";

const SECRET = "a-secret-for-the-alerts";
let mail, world;

beforeAll(async () => {
  mail = await startMail();
  const settings = { ...mail.settings, HOOK_SOURCES: `alerts=${SECRET}` };
  world = await startWorld({ settings, files: { "sum.sh": "echo 5\n" } });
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

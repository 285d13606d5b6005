// 1,000 watched messages at 15 a minute under 20 Rules, on a moved clock. Each Rule sees every message.
import assert from "node:assert";
import { countTokens } from "gpt-tokenizer";
import { startSlack } from "../stand-ins/slack/index.ts";
import { addRule, isJudging, judgeCalls, judged } from "../support/rules.ts";
import { triggersIn } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";
import { median, round, sample } from "./measure.ts";

const [MESSAGES, A_MINUTE, RULES, MAX_CALLS] = [1000, 15, 20, 100];
const COMPLAINT_EVERY = 50;

const slack = await startSlack();
const world = await startWorld({ services: [slack], daemon: false });
try {
  let asked = 0;
  /** From a mention in the watched channel to its answer. */
  async function directRequest() {
    const text = `question ${++asked}.`;
    const start = performance.now();
    await world.tell(slack, { text, mention: true });
    return (await until(() => slack.posted.find((post) => post.text.includes(text)), { everyMs: 2 })).at - start;
  }
  const alone = await sample(directRequest);

  for (let rule = 0; rule < RULES; rule++) {
    const text = `When someone says that part ${rule} of the product is broken or slow, reproduce that with a test and fix it.`;
    await addRule(world, { text, sources: ["slack:CTEAM"] });
  }
  world.script.applies("export is broken");
  // Each call for the Rules is held open until a direct request has been answered. One that waited for it would hang.
  const during = [];
  const { script } = world.model;
  world.model.script = async (body) => {
    if (isJudging({ body })) during.push(await directRequest());
    return script(body);
  };
  // The time that the run itself takes is part of the interval.
  let [due, movedMs] = [Date.now(), 0];
  for (let sent = 0; sent < MESSAGES; sent++) {
    const text =
      sent % COMPLAINT_EVERY === 0 ? `the export is broken again (${sent})` : `some talk about the release (${sent})`;
    await world.tell(slack, { text });
    due += 60_000 / A_MINUTE;
    const ms = Math.max(0, due - Date.now() - movedMs);
    movedMs += ms;
    await world.advance(ms);
    const { items } = await world.api("GET", "/api/triggers?outcome=watched");
    const oldest = items.at(-1);
    if (oldest && oldest.at + 60_000 <= Date.now() + movedMs)
      await until(async () => (await world.api("GET", `/api/triggers?q=${oldest.id}`)).items[0].outcome !== "watched");
  }
  await judged(world);

  const calls = judgeCalls(world);
  const seen = calls.flatMap(({ body }) => triggersIn(body));
  assert.equal(new Set(seen.map(({ id }) => id)).size, MESSAGES, "every message is judged");
  assert(
    seen.every(({ rules }) => rules.split(",").length === RULES),
    "by every Rule",
  );
  assert.equal((await world.list("verdicts")).length, MESSAGES / COMPLAINT_EVERY, "every complaint has its record");
  assert.equal(during.length, calls.length, "a direct request is answered during each call");
  assert(calls.length <= MAX_CALLS, `${calls.length} model calls`);
  console.table({
    [`Model calls for ${MESSAGES} messages under ${RULES} Rules`]: calls.length,
    "Tokens in a call, median": median(calls.map(({ raw }) => countTokens(JSON.stringify(raw)))),
    "Direct request with no Rule, median ms": round(alone),
    "Direct request during a call for Rules, median ms": round(median(during)),
  });
} finally {
  await world.close();
}

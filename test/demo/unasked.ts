// Nobody asks: a Rule notices a complaint, first as a dry run and then for real, and a false report ends in silence.
import assert from "node:assert";
import { publish, pullOf } from "../support/github.ts";
import { judged } from "../support/rules.ts";
import { call, finish, run } from "../support/script.ts";
import { APP } from "./repository.ts";

const testOf = (cents, shown) =>
  call("write", {
    path: `price-${cents}.test.js`,
    content: `import assert from "node:assert";\nimport { price } from "./price.js";\nassert.equal(price(${cents}), "${shown}");\n`,
  });
const fix = (old, replacement) => call("edit", { path: "price.js", old, new: replacement });

export async function unasked({ world, github, slack, title, act, note, settle }) {
  title("3. Nobody asks: a Rule watches a Slack channel (the clock is moved past each minute of gathering)");
  const [complaint, falseReport] = ["the cart shows $12.5", "a dollar shows as $100"];
  world.script.applies(complaint, { text: "Prices lose their last zero" });
  world.script.applies(falseReport, { text: "Prices are a hundred times too high" });
  world.script.job("Prices lose their last zero", [
    testOf(1250, "$12.50"),
    fix("cents / 100", "(cents / 100).toFixed(2)"),
    run("node --test price-1250.test.js"),
    publish("Show prices with two decimals"),
    finish("Nobody asked, but I could reproduce this, and a fix with a test is ready for review."),
  ]);
  // This Worker believes the report, and claims a fix. Only the record of jobs stops it.
  world.script.job("Prices are a hundred times too high", [
    testOf(199, "$1.99"),
    fix("cents / 100", "cents * 0.01"),
    run("node --test price-199.test.js"),
    publish("Divide prices by a hundred"),
    ({ news }) => call("decline", { reason: news.match(/your last command.*?fault\./)[0] }),
  ]);
  const say = (text, mention = false) =>
    act(
      mention ? "An admin, Slack" : "A colleague, Slack",
      `${mention ? "@frontdesk " : ""}${text}`,
      slack,
      slack.say({ text, mention, from: slack.people[mention ? "member" : "colleague"] }),
    );
  await world.api("PUT", `/api/people/${slack.people.member}`, { role: "admin" });
  await world.api("PUT", `/api/people/${slack.people.colleague}`, { role: "member" });
  await say("/rules add bugs", true);
  await settle();

  await say(`ugh, ${complaint} for 1250 cents`);
  await say("lunch, anyone?");
  await judged(world);
  const [record, ...others] = await world.list("verdicts");
  assert.deepEqual([record.outcome, others], ["would", []]);
  note(`In the panel: ${record.ruleId} quotes “${record.quote}”. ${record.reason} It is marked right.`);
  await world.api("PUT", `/api/verdicts/${record.id}`, { mark: "right" });

  await say("/rules R1 quiet", true);
  await settle();
  await say(`again: ${complaint} when it should end in 50`);
  await judged(world);
  const pull = await pullOf(github, "Show prices with two decimals");
  await world.ticket("Prices lose", "in_review");
  await settle();
  assert.match(pull.body, /without the fix: exit 1/);
  note(`The text of #${pull.number}:`);
  console.log(pull.body.replace(/^/gm, "      "));

  const shown = () => [
    slack.posted.length,
    slack.reactions.length,
    github.posted.length,
    github.repository(APP).pulls.length,
  ];
  const before = shown();
  await say(`I think ${falseReport} on the receipt`);
  await judged(world);
  const { id, summary } = await world.ticket("a hundred times", "cancelled");
  await settle();
  assert.deepEqual(shown(), before);
  note(`Nothing was posted or pushed. Only the panel shows that ${id} ended: ${summary}`);
}

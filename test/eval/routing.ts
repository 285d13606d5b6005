// One routing case, in a deployment of its own: a script plays what came before, and the model decides the rest.
import { startSlack } from "../stand-ins/slack/index.ts";
import { call, finish } from "../support/script.ts";
import { startWorld } from "../support/world.ts";
import { patiently, spentIn, watch } from "./watch.ts";

const DECISIONS = { opened: "open", answered: "reply", ignored: "ignore", set_aside: "no decision" };
const WORKERS = {
  working: () => new Promise(() => {}),
  needs_input: (says) => call("ask", { text: says }),
  done: finish,
};

const decisionOn = ({ outcome, ticketId }) =>
  outcome === "delivered" ? `attach ${ticketId}` : (DECISIONS[outcome] ?? outcome);

export async function runRouting({ before = [], messages }, recorder) {
  const slack = await startSlack();
  const world = await startWorld({
    services: [slack],
    files: { "README.md": "# Shop\n" },
    daemon: before.some(({ title }) => title),
    plain: true,
    settings: { MEMBERS: `${slack.people.member},${slack.people.colleague}`, ...(!before[0] && recorder.settings) },
  });
  try {
    let last;
    const say = async ({ text, from = "member", where = "channel", mention = where === "channel" }) => {
      const replyTo = where === "thread" ? last : undefined;
      return world.tell(slack, { text, from: slack.people[from], mention, direct: where === "direct", replyTo });
    };
    for (const step of before) {
      script(world, step);
      last = await say(step);
      await played(world, step);
    }
    // The product then knows the earlier turns for another model's, and replays no made-up reasoning.
    if (before[0]) await world.restart(recorder.settings);
    const routerSpent = async () => spentIn((await world.list("usage")).filter(({ ticketId }) => !ticketId));
    const earlier = await routerSpent();

    // What is said during a pause is one batch.
    if (messages.length > 1) await world.say("/pause");
    for (const message of messages) await say(message);
    if (messages.length > 1) await world.say("/resume");

    const { spent, triggers } = await watch(recorder, async () => {
      const all = await world.list("triggers");
      const triggers = messages.map(({ text }) => all.find((trigger) => trigger.text.includes(text)));
      const now = Object.entries(await routerSpent());
      const spent = Object.fromEntries(now.map(([field, value]) => [field, value - earlier[field]]));
      const isOver = triggers.every((trigger) => trigger && !["pending", "unverified"].includes(trigger.outcome));
      return { spent, triggers, isOver: isOver && recorder.exchanges.every(({ ms }) => ms >= 0) };
    });
    const shown = JSON.stringify(recorder.exchanges[0].request);
    if (!triggers.every((trigger) => shown.includes(`<trigger id=\\"${trigger?.id}\\"`)))
      throw new Error("The first request did not hold all of the case's messages");
    const verdicts = messages.map(({ expect }, index) => {
      const got = decisionOn(triggers[index]);
      return { right: expect.includes(got), got, wanted: expect.join(" or ") };
    });
    return { verdicts, spent, logs: world.logs };
  } finally {
    await world.close();
  }
}

function script({ script }, { text, reply, title, state, says }) {
  script.route(text, ({ id: trigger }) =>
    title ? call("open_ticket", { trigger, title, note: "" }) : call("reply", { trigger, text: reply }),
  );
  if (title) script.job(title, [() => WORKERS[state](says)]);
}

const played = (world, { text, title, state }) =>
  patiently(async () => {
    const [tickets, triggers, effects] = [
      await world.list("tickets"),
      await world.list("triggers"),
      await world.list("effects"),
    ];
    return (
      triggers.some((trigger) => trigger.text.includes(text)) &&
      (!title || tickets.some((ticket) => ticket.title === title && ticket.state === state)) &&
      triggers.every(({ outcome }) => !["pending", "unverified"].includes(outcome)) &&
      effects.every((effect) => effect.state !== "pending")
    );
  });

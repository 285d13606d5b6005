import { afterEach, expect, test } from "vitest";
import { call, finish } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";

let world;
afterEach(() => world.close());

const look = call("search", { query: "anything" });
const DOLLAR = 1_000_000;

test("a Ticket stops at its caps on steps and on spend, says so once, and goes on when they are raised", async () => {
  world = await startWorld({ daemon: false, settings: { MAX_STEPS: "5", TICKET_BUDGET: "2" } });
  world.script.job("restless", [...Array(7).fill(look), finish("Rested.")]);
  world.script.job("costly", [{ ...look, usage: { input: 1000, output: 2_000_000 } }, finish("Paid.")]);
  const [restless, costly] = [await world.say("restless"), await world.say("costly")];
  await world.answer(restless.thread, /it has taken 5 steps/);
  await world.answer(costly.thread, /its budget of \$2 is used up/);
  expect([world.workerCalls("restless").length, world.workerCalls("costly").length]).toEqual([5, 1]);
  await world.say("/resume", restless.thread);
  await world.say(`/budget ${(await world.ticket("costly")).id} 50`, costly.thread);
  await world.answer(restless.thread, /Rested/);
  await world.answer(costly.thread, /Paid/);
  expect((await world.answers(costly.thread)).filter((text) => text.includes("used up"))).toHaveLength(1);
  const { id, spent } = await world.ticket("costly", "done");
  await until(
    async () =>
      (await world.list("usage")).find(({ ticketId }) => ticketId === id).calls === world.workerCalls("costly").length,
  );
  expect(spent.output).toBeGreaterThanOrEqual(2_000_000);
});

test("Tickets that wait for a machine give their reservations back", async () => {
  world = await startWorld({ daemon: false, settings: { DAILY_BUDGET: "2", MODEL_MAX_OUTPUT_TOKENS: "500000" } });
  world.script.job("parked", [call("run", { command: "true" })]);
  await Promise.all([1, 2, 3, 4, 5].map(() => world.say("parked")));
  await until(() => world.workerCalls("parked").length >= 2);
  await until(() => world.workerCalls("parked").length >= 5 || world.advance(11_000).then(() => false), {
    everyMs: 300,
  });
  await world.quiet();
});

test("the daily cap holds with 200 Tickets at once", async () => {
  world = await startWorld({
    daemon: false,
    plain: true,
    settings: { DAILY_BUDGET: "10", MODEL_MAX_OUTPUT_TOKENS: "100000" },
  });
  const go = Promise.withResolvers();
  world.script.job("greedy", [() => go.promise.then(() => ({ ...look, usage: { output: 100_000 } }))]);
  await Promise.all(Array.from({ length: 200 }, () => world.say("greedy")));
  await until(async () => (await world.list("tickets")).length === 200, { everyMs: 200 });
  go.resolve();
  await until(async () => (await world.list("tickets")).every(({ waiting }) => waiting?.includes("today's budget")), {
    everyMs: 200,
  });
  const charged = (await world.list("usage")).reduce((sum, { charge }) => sum + charge, 0);
  expect(charged).toBeGreaterThan(8 * DOLLAR);
  expect(charged).toBeLessThanOrEqual(10 * DOLLAR);
});

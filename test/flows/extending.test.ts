import { countTokens } from "gpt-tokenizer";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, finish, textOf, together } from "../support/script.ts";
import { startWorld } from "../support/world.ts";

let world = null;
beforeAll(async () => {
  world = await startWorld({ files: { "AGENTS.md": "Use semicolons.\n" } });
});
afterAll(() => world.close());

const use = (tool, args) => call("use", { tool, arguments: args && JSON.stringify(args) });

/** Runs a Ticket through its steps. Resolves to the result of each call. */
async function resultsOf(title, steps) {
  world.script.job(title, [...steps, finish("Done.")]);
  await world.say(`Please ${title}`);
  await world.ticket(title, "done");
  const { messages } = world.workerCalls(title).at(-1).body;
  return messages.filter(({ role }) => role === "tool").map(textOf);
}

test("a rare tool is listed, described and called, and the tools of a request stay the same", async () => {
  const [list, manual, asText, asObject, direct, bad, unknown] = await resultsOf("look around", [
    together(use(), use("machines")),
    together(use("machines", {}), call("use", { tool: "machines", arguments: {} }), call("machines")),
    together(use("subscribe", { threat: 1 }), use("teleport")),
  ]);
  expect(list).toMatch(/^machines: List the machines/m);
  expect(JSON.parse(manual).parameters.properties).toHaveProperty("move_to");
  for (const result of [asText, asObject, direct]) expect(result).toContain("yours now");
  expect(bad).toMatch(/Bad arguments.*"required":\["thread"\]/s);
  expect(unknown).toContain("no tool teleport");
  const lists = new Set(world.workerCalls("look around").map(({ body }) => JSON.stringify(body.tools)));
  expect([...lists]).toEqual([expect.not.stringContaining("move_to")]);
});

test("the fixed prompts, tools included, are within 2,500 tokens for a Worker and 1,500 for the Router", async () => {
  await resultsOf("do nothing", []);
  const fixed = ({ body }) => countTokens(textOf(body.messages[0]) + JSON.stringify(body.tools));
  expect(fixed(world.workerCalls("do nothing")[0])).toBeLessThanOrEqual(2500);
  expect(fixed(world.routerCalls()[0])).toBeLessThanOrEqual(1500);
});

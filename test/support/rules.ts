import { WATCH_GATHER_MS } from "../../src/core/rules/watch.ts";
import { until } from "./until.ts";

/** Writes a Rule through the API, and gives it that mode. */
export async function addRule(world, { mode = "dry-run", ...terms }) {
  const { id } = await world.api("POST", "/api/rules", terms);
  return world.api("PUT", `/api/rules/${id}`, { mode });
}

/** Lets the minute pass for which watched Triggers gather, and waits for their verdicts. */
export async function judged(world) {
  await world.advance(WATCH_GATHER_MS);
  await until(async () => (await world.api("GET", "/api/triggers?outcome=watched")).items.length === 0);
}

export const isJudging = ({ body }) => body.tools?.[0]?.function.name === "judge";

export const judgeCalls = (world) => world.model.calls.filter(isJudging);

/** What Rules have done, and the past that they can be tried on. */
import { and, count, desc, gt, inArray, or, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/d1";
import type { Rule, Verdict } from "../core/records.ts";
import type { Core } from "../core/requests.ts";
import { admits } from "../core/rules/filter.ts";
import { MAX_TRIAL } from "../core/rules/watch.ts";
import { triggers, verdicts } from "./schema.ts";

/** How far back a trial looks, in events, and how many of them it reads. */
const TRIAL_EVENTS = 20_000;
const MAX_CANDIDATES = 500;

/** Resolves to how many past Triggers the Rule is being tried on. */
export async function tryOnPast(db: D1Database, core: Core, rule: Rule): Promise<number> {
  const inSources = rule.sources.map((name) =>
    name.endsWith("*") ? sql`instr(${triggers.source}, ${name.slice(0, -1)}) = 1` : sql`${triggers.source} = ${name}`,
  );
  const recent = gt(triggers.seq, sql`(SELECT max(seq) FROM ${triggers}) - ${TRIAL_EVENTS}`);
  const past = await drizzle(db)
    .select()
    .from(triggers)
    .where(and(recent, or(...inSources), inArray(triggers.kind, ["message", "review", "ci"])))
    .orderBy(desc(triggers.seq))
    .limit(MAX_CANDIDATES);
  const passing = past.filter((trigger) => admits(rule, trigger)).slice(0, MAX_TRIAL);
  return core("tryRule", { rule: rule.id, triggers: passing.map(({ id }) => id) });
}

/** How many of each Rule's records bear each mark. */
export const tallies = (db: D1Database): Promise<(Pick<Verdict, "ruleId" | "mark"> & { count: number })[]> =>
  drizzle(db)
    .select({ ruleId: verdicts.ruleId, mark: verdicts.mark, count: count() })
    .from(verdicts)
    .groupBy(verdicts.ruleId, verdicts.mark);

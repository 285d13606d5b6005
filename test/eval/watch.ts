import { until } from "../support/until.ts";

/** Failed requests in a row after which the model counts as down. The product itself would wait for ever. */
const MAX_FAILURES = 6;
/** How long nothing may happen while no request waits on the model. Time with the model is never limited. */
const MAX_IDLE_MS = 300_000;
const POLL_MS = 150;

/** Aborting it breaks every wait, so that each case ends its processes and removes its folders. */
export const interruption = new AbortController();

export const patiently = (check, timeoutMs = MAX_IDLE_MS) =>
  until(() => interruption.signal.throwIfAborted() ?? check(), { timeoutMs, everyMs: POLL_MS });

export const total = (rows, field) => rows.reduce((sum, row) => sum + row[field], 0);

export const spentIn = (rows) =>
  Object.fromEntries(["calls", "input", "cached", "output", "cost"].map((field) => [field, total(rows, field)]));

/**
 * Polls `look`, which resolves to `{spent, isOver}`, until it is over or nothing has happened for too long. Resolves to
 * the last look, and throws when the model does not answer.
 */
export async function watch({ exchanges }, look) {
  const down = () => new Error(`The model does not answer: ${exchanges.findLast(({ ms }) => ms >= 0)?.status}`);
  let good = { calls: 0, requests: 0 };
  let activeAt = Date.now();
  return patiently(async () => {
    const seen = await look();
    const ended = exchanges.filter(({ ms }) => ms >= 0).length;
    if (seen.spent.calls > good.calls || ended < exchanges.length) activeAt = Date.now();
    if (seen.spent.calls > good.calls) good = { calls: seen.spent.calls, requests: ended };
    if (ended - good.requests >= MAX_FAILURES) throw down();
    const isStuck = Date.now() - activeAt > MAX_IDLE_MS;
    if (seen.spent.calls > 0) return (seen.isOver || isStuck) && seen;
    if (isStuck || (seen.isOver && exchanges.every(({ status }) => status !== 200)))
      throw exchanges.length > 0 ? down() : new Error("Nothing reached the model");
    return false;
  }, Infinity);
}

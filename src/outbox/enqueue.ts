import type { Effect } from "../core/records.ts";

/** A queue message that has led to no lease by then is taken for lost. */
const REQUEUE_MS = 15_000;
const MAX_QUEUE_BATCH = 100;

/** Remembers which Effects are on their way through the Queue. Forgetting only causes a harmless repeat. */
export class Enqueuer {
  #queued = new Map<string, number>();

  /** Takes the heads of all lanes. Returns the batches of ids to send now, and when to ask again. */
  next(heads: Effect[], now: number): { batches: string[][]; at: number } {
    const queued = new Map<string, number>();
    const ids: string[] = [];
    let at = Infinity;
    for (const { id, dueAt } of heads) {
      const key = `${id} ${dueAt}`;
      let next = this.#queued.get(key) ?? dueAt;
      if (next <= now) {
        ids.push(id);
        next = now + REQUEUE_MS;
      }
      queued.set(key, next);
      at = Math.min(at, next);
    }
    this.#queued = queued;
    return {
      batches: Object.values(Object.groupBy(ids, (_, index) => Math.floor(index / MAX_QUEUE_BATCH))) as string[][],
      at,
    };
  }
}

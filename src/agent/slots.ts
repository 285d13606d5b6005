import type { Model, Prompt } from "./types.ts";

/** Places for model calls. A waiting Router gets the next one before any Worker, so people are answered under load. */
export class Slots {
  readonly #waiting: Record<Prompt["role"], (() => void)[]> = { router: [], watchdog: [], worker: [] };
  #taken = 0;

  isFull(limit: number): boolean {
    return this.#taken >= limit;
  }

  /** Resolves, once fewer than `limit` are taken, to what frees it. */
  async take(role: Prompt["role"], limit: number): Promise<() => void> {
    if (this.#taken < limit) this.#taken++;
    else await new Promise<void>((resolve) => this.#waiting[role].push(resolve));
    return () => {
      const next = this.#waiting.router.shift() ?? this.#waiting.watchdog.shift() ?? this.#waiting.worker.shift();
      if (next) next();
      else this.#taken--;
    };
  }
}

/** The model, with each call made in a slot. A call that is aborted while it waits gives its place up. */
export const inSlots = (model: Model, take: () => Promise<Disposable>): Model => ({
  ...model,
  async complete(prompt) {
    const { signal } = prompt;
    const taking = take();
    try {
      await Promise.race([taking, new Promise((resolve) => signal?.addEventListener("abort", resolve))]);
      signal?.throwIfAborted();
      return await model.complete(prompt);
    } finally {
      taking.then(
        (slot) => slot[Symbol.dispose](),
        () => {},
      );
    }
  },
});

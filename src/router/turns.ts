/** All model calls that the Router object makes or answers for: their turns, their slots and the budget that they hold. */
import { inSlots, Slots } from "../agent/slots.ts";
import { ModelError, type Prompt } from "../agent/types.ts";
import { type Due, due } from "../core/due.ts";
import { DAILY_CAP_REACHED, pursesFor } from "../core/spending.ts";
import { Dispatcher } from "./dispatcher.ts";
import type { TurnHost } from "./turn.ts";
import { ShareSpent, Watcher } from "./watcher.ts";

export class Turns {
  readonly dispatcher: Dispatcher;
  /** What calls in flight hold of the day's budget: all of them, and those for Rules. */
  readonly held = { routerReserved: 0, rulesReserved: 0 };
  readonly #watcher: Watcher;
  readonly #slots = new Slots();
  readonly #startedAt = new Map<Promise<void>, number>();

  constructor(storage: SyncKvStorage) {
    this.dispatcher = new Dispatcher(storage);
    this.#watcher = new Watcher(storage);
  }

  get isBusy(): boolean {
    return this.dispatcher.isBusy || this.#watcher.isBusy;
  }

  /** When the oldest running turn began. */
  get busySince(): number {
    return Math.min(...this.#startedAt.values());
  }

  nextAt({ undecided, dockets }: Due): number {
    return Math.min(this.dispatcher.nextAt(undecided), this.#watcher.nextAt(dockets));
  }

  /** Resolves to what frees it. */
  takeSlot(role: Prompt["role"], limit = Infinity): Promise<() => void> {
    if (role === "router" && this.#slots.isFull(limit)) this.#watcher.giveWay();
    return this.#slots.take(role, limit);
  }

  /** Holds that much of the day's budget. Resolves to what frees it, and rejects when it is not there. */
  async hold(read: TurnHost["read"], charge: number, isForRules = false): Promise<() => void> {
    const change = (amount: number): void => {
      this.held.routerReserved += amount;
      if (isForRules) this.held.rulesReserved += amount;
    };
    change(charge);
    try {
      if (isForRules) {
        const purses = await read((books) => pursesFor(books, true));
        if (purses.some(({ left }) => left < charge))
          throw new ShareSpent("the Rules' share of today's budget is used up");
        if (purses.some(({ left, held }) => left < held)) throw new ModelError("outage", "other calls hold the budget");
      } else if ((await read(due)).budget < 0) throw new ModelError("outage", `${DAILY_CAP_REACHED}.`);
    } catch (error) {
      change(-charge);
      throw error;
    }
    return () => change(-charge);
  }

  /** Starts what is due. None of it rejects. */
  start(host: Omit<TurnHost, "withBudget">, { undecided, dockets }: Due, limit?: number): Promise<unknown>[] {
    // Calls for Rules queue behind requests, as Workers' do.
    const hostFor = (isForRules: boolean): TurnHost => ({
      ...host,
      model: inSlots(host.model, async () => ({
        [Symbol.dispose]: await this.takeSlot(isForRules ? "worker" : "router", limit),
      })),
      withBudget: async (charge, call) => {
        const release = await this.hold(host.read, charge, isForRules);
        return call().finally(release);
      },
    });
    const turns = this.dispatcher.start(hostFor(false), undecided).map((turn) => {
      this.#startedAt.set(turn, Date.now());
      return turn.then(() => this.#startedAt.delete(turn));
    });
    return [...turns, ...this.#watcher.start(hostFor(true), dockets)];
  }
}

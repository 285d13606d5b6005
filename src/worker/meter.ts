import type { Session } from "./context.ts";

/** Room for what a step's results add, when budget is reserved before they are known. */
const HEADROOM_TOKENS = 16_000;
/** A reservation that has waited this long goes back, so that parked Tickets starve no others. */
const HOLD_MS = 10_000;
const REPORT_EVERY_MS = 1000;

/**
 * Reserves budget before each model call. It asks for the next call's as soon as the last has ended, while the tools
 * run, so that a step seldom waits for the ledger.
 */
export class Meter {
  /** What the Ticket's total may come to under its reservation. */
  #limit = 0;
  #asking: Promise<unknown> | undefined;
  #isSettled = false;
  #askedAt = 0;

  /** Each answer replaces the last reservation. Resolves to when to ask again, if it was refused. */
  async #ask({ store, core }: Session, reserve: number, due: boolean): Promise<number | undefined> {
    const { spent, read, generation } = store.worker.state;
    this.#limit = 0;
    this.#isSettled = false;
    this.#askedAt = Date.now();
    const { reserved, retryAt = Infinity } = await core("meter", {
      ticket: store.briefing.ticket.id,
      spent,
      read,
      reserve,
      due,
    });
    this.#isSettled = reserved === 0;
    if (reserved > 0 && generation === store.worker.state.generation) this.#limit = spent.charge + reserved;
    return reserved > 0 ? undefined : retryAt;
  }

  #covers({ store }: Session, charge: number): boolean {
    const { spent } = store.worker.state;
    return spent.charge + charge <= this.#limit && spent.calls < store.briefing.ticket.mandate.maxSteps;
  }

  /** Resolves to undefined when the call may be made, and otherwise to when to ask again. */
  async reserve(session: Session, tokens: number): Promise<number | undefined> {
    const charge = Math.max(1, session.model.worstCharge("worker", tokens));
    await this.#asking;
    return this.#covers(session, charge) ? undefined : this.#ask(session, charge, true);
  }

  spent(session: Session, tokens: number): void {
    const charge = session.model.worstCharge("worker", tokens + HEADROOM_TOKENS);
    this.#isSettled = false;
    if (Date.now() - this.#askedAt < REPORT_EVERY_MS && this.#covers(session, charge)) return;
    this.#asking = this.#ask(session, charge, false).catch(() => {});
  }

  forget(): void {
    this.#limit = 0;
  }

  /** Resolves to when to look again, which is in time to give the reservation back. */
  async beforeWaiting(session: Session, until: number): Promise<number> {
    if (this.#isSettled) return until;
    if (Date.now() < this.#askedAt + HOLD_MS) return Math.min(until, this.#askedAt + HOLD_MS);
    await this.rest(session);
    return until;
  }

  /** No call is due: records what is spent and read, and gives the reservation back. */
  async rest(session: Session): Promise<number> {
    await this.#asking;
    if (!this.#isSettled) await this.#ask(session, 0, false);
    return Infinity;
  }
}

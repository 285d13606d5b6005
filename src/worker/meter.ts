import type { Session } from "./context.ts";

/** Room for what a step's results add, when budget is reserved before they are known. */
const HEADROOM_TOKENS = 16_000;
/** A reservation that has waited this long goes back, so that parked Tickets starve no others. */
const HOLD_MS = 10_000;

/**
 * Reserves budget before each model call. It asks for the next call's as soon as the last has ended, while the tools
 * run, so that a step seldom waits for the ledger.
 */
export class Meter {
  #reserved: Promise<number> = Promise.resolve(0);
  #isSettled = false;
  #askedAt = 0;

  #ask({ store, core }: Session, reserve: number, due: boolean): Promise<{ reserved: number; retryAt?: number }> {
    const { spent, read } = store.worker.state;
    this.#isSettled = false;
    this.#askedAt = Date.now();
    return core("meter", { ticket: store.briefing.ticket.id, spent, read, reserve, due });
  }

  /** Resolves to undefined when the call may be made, and otherwise to when to ask again. */
  async reserve(session: Session, tokens: number): Promise<number | undefined> {
    const charge = Math.max(1, session.model.worstCharge("worker", tokens));
    if ((await this.#reserved) >= charge) return undefined;
    const { reserved, retryAt = Infinity } = await this.#ask(session, charge, true);
    this.#reserved = Promise.resolve(reserved);
    this.#isSettled = reserved === 0;
    return reserved > 0 ? undefined : retryAt;
  }

  spent(session: Session, tokens: number): void {
    const asked = this.#ask(session, session.model.worstCharge("worker", tokens + HEADROOM_TOKENS), false);
    this.#reserved = asked.then(
      ({ reserved }) => reserved,
      () => 0,
    );
  }

  forget(): void {
    this.#reserved = this.#reserved.then(() => 0);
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
    await this.#reserved;
    this.forget();
    if (!this.#isSettled) await this.#ask(session, 0, false);
    this.#isSettled = true;
    return Infinity;
  }
}

/** An alarm that is this late may have been lost, so it is set again. */
const OVERDUE_MS = 2000;

/** An object's one alarm. It only ever moves earlier, and the handler sets the next. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  #at = Infinity;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  get at(): number {
    return this.#at;
  }

  ringBy(time: number): void {
    // An alarm set for the present instant from inside its own handler can be lost.
    const at = Math.max(time, Date.now() + 1);
    if (at === Infinity || (at >= this.#at && this.#at > Date.now() - OVERDUE_MS)) return;
    this.#at = at;
    void this.#storage.setAlarm(at);
  }

  rang(): void {
    this.#at = Infinity;
  }
}

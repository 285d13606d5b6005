/** One round: look at everything by code, mend what is broken, and only then ask a model about suspect Tickets. */
import { routerOf } from "../app.ts";
import type { Books } from "../core/books.ts";
import { due } from "../core/due.ts";
import type { Ticket } from "../core/records.ts";
import { activeTickets, isRunning } from "../core/tickets.ts";
import { pulse as headOf } from "../ledger/lists.ts";
import { snapshot } from "../ledger/snapshot.ts";
import { send } from "../outbox/send.ts";
import { attempt, LATE_MS, PATIENCE_MS, type Watch } from "./context.ts";
import { judge } from "./judge.ts";
import { report, type Trouble, troublesIn } from "./troubles.ts";

/** Longer than the default wait for a silent model and for its fallback. */
const MIN_STUCK_MS = 15 * 60_000;
const STALLS_UNTIL_STUCK = 3;
/** If a reset did not help, another soon after only costs the work that is under way. */
const RESET_EVERY_MS = 10 * 60_000;
/** What a Router that was just woken gets to catch up. */
const CATCH_UP_MS = 1000;
/** Hundreds may be asked at once. */
const SESSION_PATIENCE_MS = 10_000;
const MAX_SENDS = 10;
const SEND_PATIENCE_MS = 20_000;

function survey(books: Books) {
  const work = due(books);
  const isLate = (time: number | null): boolean => time !== null && time < books.now - LATE_MS;
  const tickets = work.paused ? [] : activeTickets(books).filter(isRunning);
  const online = books.where("machines", "online", true).map(({ id }) => id);
  return {
    isBusy: work.isBusy,
    tickets,
    online,
    machines: [...new Set([...online, ...tickets.flatMap(({ machineId, waiting }) => (!waiting && machineId) || [])])],
    unsent: work.effects.filter(({ dueAt }) => isLate(dueAt)).map(({ id }) => id),
    isBehind: isLate(work.deadline) || work.briefings.some(({ briefAt }) => isLate(briefAt)),
    keepsWaiting: work.undecided.some(({ detail }) => detail.excused),
  };
}

type Survey = ReturnType<typeof survey>;

class Round {
  readonly #watch: Watch;
  /** What looked wrong in the last round. One bad look may be a slow moment, so nothing is reset for it. */
  readonly #doubted: string[];
  readonly doubts: string[] = [];
  readonly troubles = new Set<Trouble>();

  constructor(watch: Watch) {
    this.#watch = watch;
    this.#doubted = watch.kv.get("doubts") ?? [];
  }

  isWrongAgain(what: string): boolean {
    this.doubts.push(what);
    return this.#doubted.includes(what);
  }

  #isStuck(busySince: number | undefined): boolean {
    const stallMs = Number(this.#watch.app.values.MODEL_STALL_SECONDS ?? 0) * 1000;
    return Date.now() - (busySince ?? Infinity) > Math.max(MIN_STUCK_MS, STALLS_UNTIL_STUCK * stallMs);
  }

  look(): Promise<Survey | undefined> {
    const { env, policy } = this.#watch.app;
    return attempt(snapshot(env.DB, policy)(survey), 2 * PATIENCE_MS);
  }

  /** Resolves to the ledger as it is once the Router has been woken, or to undefined if the Router is not well. */
  async router(before: Survey): Promise<Survey | undefined> {
    const { app, journal, kv } = this.#watch;
    const version = async (): Promise<number | undefined> => (await attempt(headOf(app.env.DB)))?.version;
    const [pulse, asked] = await Promise.all([attempt(routerOf(app.env).pulse()), version()]);
    // One that commits while it keeps us waiting is only overloaded, and a reset would add to its load.
    if (!pulse && asked !== (await version())) return undefined;
    const wasLate = pulse && (before.isBehind || before.unsent.length > 0);
    const after = (wasLate && (await scheduler.wait(CATCH_UP_MS).then(() => this.look()))) || before;
    if (pulse && !after.isBehind && !this.#isStuck(pulse.busySince)) {
      if (before.isBehind || after.unsent.length < before.unsent.length)
        journal.note("mended", "The Router was late with its work, and was woken.");
      return after;
    }
    if (!this.isWrongAgain("router")) return undefined;
    this.troubles.add("router");
    if (Date.now() - (kv.get<number>("resetAt") ?? 0) < RESET_EVERY_MS) return undefined;
    kv.put("resetAt", Date.now());
    await attempt(routerOf(app.env).reset());
    await attempt(routerOf(app.env).wake());
    const why = !pulse ? "it did not answer" : after.isBehind ? "it stayed behind" : "a turn never ended";
    journal.note("mended", `The Router was reset: ${why}.`);
    return undefined;
  }

  /** Each is leased from the core like any other, so none shows twice. */
  async effects({ unsent }: Survey): Promise<void> {
    if (unsent.length === 0) return;
    if (this.isWrongAgain("queue")) this.troubles.add("queue");
    const ids = unsent.slice(0, MAX_SENDS);
    await Promise.all(ids.map((id) => attempt(send(this.#watch.app, id), SEND_PATIENCE_MS)));
    this.#watch.journal.note("mended", `The Queue had not delivered ${ids.join(", ")}, so it was bypassed.`);
  }

  async machine(id: string, { online }: Survey): Promise<void> {
    const isThere = await attempt(this.#watch.app.env.MACHINE.getByName(id).checkUp());
    if (isThere === false && online.includes(id))
      this.#watch.journal.note("mended", "A machine was listed as online, but had gone.");
  }

  /** Resolves to how many model calls the session has made, if it is in a state to be judged. */
  async session(ticket: Ticket): Promise<number | undefined> {
    const { app, journal } = this.#watch;
    const session = () => app.env.SESSION.getByName(ticket.id);
    const vitals = await attempt(session().vitals(), SESSION_PATIENCE_MS);
    if (!vitals || this.#isStuck(vitals.busySince)) {
      if (!this.isWrongAgain(`${ticket.id} ${vitals?.busySince}`)) return undefined;
      await attempt(session().reset());
      await attempt(session().wake());
      journal.note("mended", "Its session was stuck, and was reset.", ticket);
      return undefined;
    }
    if (vitals.dueAt < Date.now() - LATE_MS) {
      await attempt(session().wake());
      journal.note("mended", "Its session had missed an alarm, and was woken.", ticket);
    }
    if (vitals.hasOutage) this.troubles.add("model");
    return vitals.hasOutage || ticket.waiting ? undefined : vitals.calls;
  }
}

/** `doubts`: something wants a second look soon. `idle`: nothing is under way. */
export async function makeRound(watch: Watch): Promise<"doubts" | "busy" | "idle"> {
  const round = new Round(watch);
  const first = await round.look();
  if (!first && round.isWrongAgain("ledger")) round.troubles.add("ledger");
  const seen = first && (await round.router(first));
  let calls: (number | undefined)[] = [];
  if (seen) {
    [calls] = await Promise.all([
      Promise.all(seen.tickets.map((ticket) => round.session(ticket))),
      round.effects(seen),
      ...seen.machines.map((id) => round.machine(id, seen)),
    ]);
    if (seen.keepsWaiting) round.troubles.add("answers");
  }
  // What could not be looked at is not known to be over.
  else for (const trouble of troublesIn(watch.kv)) if (trouble !== "ledger" || !first) round.troubles.add(trouble);
  watch.kv.put("doubts", round.doubts);
  await report(watch, [...round.troubles]);
  if (seen && !round.troubles.has("model")) await judge(watch, seen.tickets, calls);
  return round.doubts.length > 0 ? "doubts" : seen?.isBusy === false ? "idle" : "busy";
}

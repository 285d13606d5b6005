/** A run and the schedule's next time are one commit, so a run happens once wherever a crash falls. */
import { audienceAt, widened } from "../audience.ts";
import type { Books } from "../books.ts";
import { say } from "../effects.ts";
import { isMemberAt, personOf } from "../people.ts";
import type { Person, Schedule, Trigger } from "../records.ts";
import { post } from "../routing.ts";
import { subscribe } from "../subscriptions.ts";
import { hasEnded, isRunning } from "../tickets.ts";
import { localTime } from "../zones.ts";
import { activeSchedules } from "./own.ts";
import { nextAfter } from "./timing.ts";

const MAX_RUNS_AT_ONCE = 25;
/** A run that is later than this says when it was due. */
const LATE_MS = 5 * 60_000;

export const nextRunAt = (books: Books): number =>
  books.space.paused ? Infinity : Math.min(...activeSchedules(books).map(({ nextAt }) => nextAt));

export function runSchedules(books: Books): void {
  if (books.space.paused) return;
  const due = activeSchedules(books)
    .filter(({ nextAt }) => nextAt <= books.now)
    .sort((a, b) => a.nextAt - b.nextAt)
    .slice(0, MAX_RUNS_AT_ONCE);
  for (const schedule of due) books.patch("schedules", schedule.id, run(books, schedule));
}

function run(books: Books, schedule: Schedule): Partial<Schedule> {
  const origin = books.must("triggers", schedule.triggerId);
  const end = (reason: string): Partial<Schedule> => {
    say(books, origin, `The schedule ${schedule.id} has ended: ${reason}.`);
    return { state: "cancelled", reason };
  };
  const { source, audience, account, kind } = schedule;
  const owner = personOf(books, account);
  if (!owner || !isMemberAt(books, owner, source)) return end("the person who asked for it no longer has access");
  if (widened(audience, audienceAt(books, source))) return end("more people can now read where it writes");
  if (books.must("sources", source).mode === "ignore") return end("this conversation is set to ignore");
  const outcome = kind === "work" ? work(books, schedule, origin, owner) : remind(books, schedule, origin);
  // Counting on from now, and not from the time that was due, makes all missed runs into this one.
  const nextAt = nextAfter(schedule, books.now);
  return { ...outcome, ...(nextAt ? { nextAt } : { state: "done" }) };
}

const lateness = ({ now }: Books, { nextAt, zone }: Schedule): string =>
  now - nextAt > LATE_MS ? `\n\nThis was due ${localTime(nextAt, zone)}.` : "";

function remind(books: Books, schedule: Schedule, origin: Trigger): Partial<Schedule> {
  const { id, text, lastRun } = schedule;
  if (lastRun && books.must("effects", lastRun).state === "pending") return {};
  const words = `Reminder ${id} for ${origin.from}: ${text}${lateness(books, schedule)}`;
  return { lastRun: post(books, { ...origin, audience: audienceAt(books, origin.source) }, words).id };
}

/** Work is its owner's request, made anew, so the Router and the Mandate check it against today's rights. */
function work(books: Books, schedule: Schedule, origin: Trigger, owner: Person): Partial<Schedule> {
  const last = schedule.lastRun ? books.must("triggers", schedule.lastRun) : undefined;
  if (last?.outcome === "pending") return {};
  const ticket = last?.ticketId ? books.must("tickets", last.ticketId) : undefined;
  if (ticket && (isRunning(ticket) || ticket.state === "needs_input")) {
    const reason = `it skips its runs while ${ticket.id} is unfinished`;
    if (reason !== schedule.reason) say(books, origin, `The schedule ${schedule.id} is due, but ${reason}.`);
    return { reason };
  }
  // Otherwise the Thread would gather a Ticket with every run, and each message there would load them all.
  if (ticket && last?.outcome === "opened" && hasEnded(ticket)) subscribe(books, ticket.id, origin.threadId, false);
  const seq = books.next("event");
  const { id } = books.put("triggers", {
    ...origin,
    id: `m${seq}`,
    seq,
    key: `timer:${schedule.id}:${schedule.nextAt}`,
    kind: "timer",
    audience: audienceAt(books, origin.source),
    personId: owner.id,
    addressed: "yes",
    text: `The schedule ${schedule.id} is due. Do this once, now: ${schedule.text}${lateness(books, schedule)}`,
    at: books.now,
    outcome: "pending",
    reason: "awaits the Router",
    ticketId: null,
    detail: { address: origin.detail.address, zone: schedule.zone },
  });
  return { lastRun: id, reason: null };
}

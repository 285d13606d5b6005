/** What a model wrote for "when", checked and turned into instants. */
import { Cron } from "croner";
import { refuse } from "../books.ts";
import type { Schedule } from "../records.ts";
import { localTime } from "../zones.ts";

const MINUTE_MS = 60_000;
const MIN_GAP_MINUTES = { reminder: 15, work: 60 };
/** More than a day of runs at the smallest gap. */
const RUNS_CHECKED = 100;
const MAX_DAYS_AHEAD = 730;

const DELAY = /^\+(?=\d)(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?$/;
const LOCAL_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?$/;
const FORMS =
  "`when` is a delay (+20m, +1d2h), a local time with no offset (2030-01-31T09:00), or five cron fields (0 9 * * 1-5).";

export type Timing = Pick<Schedule, "cron" | "zone" | "nextAt">;

/** With `no-wildcard`, any named time that daylight saving repeats or skips runs once, also in a list or a range. */
const cronOf = (pattern: string, timezone: string): Cron =>
  new Cron(pattern, { timezone, mode: "5-part", fixedTimeRule: "no-wildcard" });

export const nextAfter = ({ cron, zone }: Timing, after: number): number | undefined =>
  cron ? cronOf(cron, zone).nextRun(new Date(after))?.getTime() : undefined;

export const recurrence = ({ cron, zone }: Timing): string | undefined =>
  cron ? cronOf(cron, zone).describe() : undefined;

function parsed(when: string, zone: string): Cron {
  const isTime = LOCAL_TIME.test(when);
  if (!isTime && when.includes(":")) refuse(FORMS);
  try {
    return cronOf(isTime ? when.replace(" ", "T") : when, zone);
  } catch (error) {
    return refuse(`${(error as Error).message} ${FORMS}`);
  }
}

/** Gaps are measured on a clock without daylight saving, so that the answer does not depend on the season. */
function checkGaps(cron: string, kind: Schedule["kind"], from: number): void {
  const runs = new Cron(cron, { utcOffset: 0 }).nextRuns(RUNS_CHECKED, new Date(from)).map(Number);
  if (runs.slice(1).some((at, index) => at - (runs[index] ?? 0) < MIN_GAP_MINUTES[kind] * MINUTE_MS))
    refuse(`That is too often: runs are at least ${MIN_GAP_MINUTES[kind]} minutes apart. Tell the sender so.`);
}

function once(nextAt: number, zone: string, askedAt: number): Timing {
  if (nextAt <= askedAt) refuse(`That time has passed: the message was sent ${localTime(askedAt, zone)}.`);
  if (nextAt > askedAt + MAX_DAYS_AHEAD * 24 * 60 * MINUTE_MS)
    refuse(`That is more than ${MAX_DAYS_AHEAD} days ahead.`);
  return { cron: null, zone, nextAt };
}

/** Counts from when the person asked, so a time that passed while the Router was away is due at once. */
export function timingOf(when: string, zone: string | null, kind: Schedule["kind"], askedAt: number): Timing {
  const delay = when.match(DELAY);
  if (delay) {
    const [days = 0, hours = 0, minutes = 0] = delay.slice(1).map((digits) => Number(digits ?? 0));
    return once(askedAt + ((days * 24 + hours) * 60 + minutes) * MINUTE_MS, zone ?? "UTC", askedAt);
  }
  const pattern = parsed(when, zone ?? "UTC");
  if (!zone) refuse("The sender's time zone is unknown. Give `zone` if their words tell it; else reply and ask.");
  const instant = pattern.getOnce();
  if (instant) return once(instant.getTime(), zone, askedAt);
  checkGaps(when, kind, askedAt);
  const first = pattern.nextRun(new Date(askedAt)) ?? refuse("That date never comes.");
  return { cron: when, zone, nextAt: first.getTime() };
}

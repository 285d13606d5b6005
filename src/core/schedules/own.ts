/** A Person's schedules: showing them, and ending them. */
import { drawsOn } from "../audience.ts";
import { type Books, bySeq, refuse } from "../books.ts";
import { ensurePerson, isAdmin } from "../people.ts";
import type { Person, Schedule, Trigger } from "../records.ts";
import { localTime } from "../zones.ts";
import { recurrence } from "./timing.ts";

export const activeSchedules = (books: Books): Schedule[] => books.where("schedules", "state", "active");

const owns = ({ accounts }: Person, { account }: Schedule): boolean => accounts.some(({ id }) => id === account);

export const schedulesOf = (books: Books, person: Person): Schedule[] =>
  activeSchedules(books)
    .filter((schedule) => owns(person, schedule))
    .sort(bySeq);

export function describeSchedule(schedule: Schedule, person: Person): string {
  const { id, kind, text, cron, zone, nextAt } = schedule;
  const times = [...new Set([zone, person.zone ?? zone])].map((each) => localTime(nextAt, each)).join(", which is ");
  const when = cron ? `${recurrence(schedule)} Next: ${times}` : `Once, ${times}`;
  return `**${id}**, ${kind === "work" ? "work" : "a reminder"}: “${text}”. ${when}.`;
}

/** In their direct messages a Person sees all of theirs. Elsewhere, those that its readers may. */
export function listFor(books: Books, person: Person, { audience, source }: Trigger): string {
  const isDirect = books.must("sources", source).readers === "direct";
  const shown = schedulesOf(books, person).filter((each) => isDirect || drawsOn(audience).includes(each.audience));
  const lines = shown.map((schedule) => `- ${describeSchedule(schedule, person)}`).join("\n");
  if (isDirect) return lines || "You have no schedules.";
  return `${lines || "You have no schedules here."}\n\nIn a direct message I list those from everywhere.`;
}

/** `account` is who wants that: its owner, or an admin. Work that has begun goes on. */
export function cancelSchedule(books: Books, request: { schedule: string; account: string }): string {
  const id = request.schedule.toUpperCase();
  const person = ensurePerson(books, request.account);
  const schedule = activeSchedules(books).find((active) => active.id === id);
  if (!schedule || !(owns(person, schedule) || isAdmin(books, person))) refuse(`You have no schedule ${id}.`);
  books.patch("schedules", id, { state: "cancelled", reason: owns(person, schedule) ? null : "an admin cancelled it" });
  return `Cancelled ${id}.`;
}

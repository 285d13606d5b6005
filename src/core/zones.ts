/** Time zones, and how a time is shown in one. */
import { type Books, refuse } from "./books.ts";
import type { Sender } from "./incoming.ts";
import { updateAccount } from "./people.ts";
import type { Person } from "./records.ts";

/** The zone's proper name. Abbreviations are ambiguous, and offsets ignore daylight saving, so neither counts. */
function knownZone(name: string): string | undefined {
  if (!/^(utc|[a-z]+\/[\w/+-]+)$/i.test(name)) return undefined;
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export const zoneNamed = (name: string): string =>
  knownZone(name) ?? refuse("That is not a time zone. Give a name such as Europe/Berlin or Asia/Shanghai.");

/** `Mon 2027-01-04 09:00 Europe/Berlin` */
export function localTime(at: number, timeZone: string): string {
  const date = new Date(at);
  const weekday = date.toLocaleDateString("en", { timeZone, weekday: "short" });
  // Swedish writes dates and times as ISO 8601 does.
  return `${weekday} ${date.toLocaleString("sv", { timeZone, dateStyle: "short", timeStyle: "short" })} ${timeZone}`;
}

/** Takes the zone that a service tells, each time it changes there. In between, the Person's own word stands. */
export function noteZone(books: Books, person: Person, { account: id, zone: told }: Sender): string | undefined {
  const account = person.accounts.find((own) => own.id === id);
  if (!account || !told || told === account.zone) return person.zone ?? undefined;
  updateAccount(books, person, { ...account, zone: told });
  return books.patch("people", person.id, { zone: knownZone(told) ?? person.zone }).zone ?? undefined;
}

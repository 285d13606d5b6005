/** What an admin can change, from chat or through the API. */
import { type Books, refuse } from "./books.ts";
import { revoke } from "./machines.ts";
import { isCorrespondence } from "./mail/drafts.ts";
import { ensurePerson, isAdmin, roleOf } from "./people.ts";
import { allMachines, NO_MACHINE, place } from "./placement.ts";
import type { Person, Source } from "./records.ts";
import { newSource } from "./threads.ts";
import { activeTickets, recheckAll } from "./tickets.ts";
import { pendingTriggers, settle } from "./triggers.ts";

/** Removal takes effect at once: on their Tickets, their undecided requests and their machines. */
export function setRole(
  books: Books,
  { account, role }: { account: string; role: NonNullable<Person["role"]> },
): Person {
  const person = books.patch("people", ensurePerson(books, account).id, { role });
  if (roleOf(books.policy, person) !== role) {
    refuse(`${account} is listed in the setting ${isAdmin(books, person) ? "ADMINS" : "MEMBERS"}. Change it there.`);
  }
  recheckAll(books);
  if (role !== "removed") return person;
  for (const { id } of books.where("codes", "personId", person.id)) books.patch("codes", id, { expiresAt: 0 });
  for (const { id, personId } of pendingTriggers(books))
    if (personId === person.id) settle(books, id, "ignored", "the sender was removed");
  for (const { id, kind, ownerId } of allMachines(books))
    if (ownerId === person.id && kind === "personal") revoke(books, { machine: id });
  return person;
}

/** New settings may end a Mandate, or offer a machine on demand to a Ticket that has none. */
export function policyChanged(books: Books): void {
  recheckAll(books);
  for (const { id, waiting } of activeTickets(books)) if (waiting === NO_MACHINE) place(books, { ticket: id });
}

export type SourceOptions = Partial<Pick<Source, "mode" | "team" | "bots" | "repository">>;

export function setSource(books: Books, { source: id, ...options }: SourceOptions & { source: string }): Source {
  if (options.team && isCorrespondence(id)) refuse("Mail with an outsider cannot be the team's.");
  const source = books.put("sources", { ...(books.get("sources", id) ?? newSource(id)), ...options });
  recheckAll(books);
  return source;
}

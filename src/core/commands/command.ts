import { drawsOn } from "../audience.ts";
import { type Books, refuse } from "../books.ts";
import { inTeam, isAdmin, maySteer, type WithPolicy } from "../people.ts";
import type { Person, Ticket, Trigger } from "../records.ts";
import { isKnownTo } from "../routing.ts";
import { ticketsOn } from "../subscriptions.ts";

export interface Invocation {
  books: Books;
  trigger: Trigger;
  person: Person;
  words: string[];
}

export interface Command {
  usage: string;
  about: string;
  /** The words that may follow its name. Without a slash, anything else is an ordinary message. */
  takes: RegExp;
  /** Returns the answer, or refuses. */
  run(invocation: Invocation): string;
}

export function requireTeam({ books, person }: Invocation): void {
  if (!inTeam(books, person)) refuse("Only the team's members can do that.");
}

export function requireAdmin({ books, person }: Invocation): void {
  if (!isAdmin(books, person)) refuse("Only an admin can do that.");
}

export function requireDirect({ books, trigger }: Invocation): void {
  if (books.must("sources", trigger.source).readers !== "direct")
    refuse("Ask me in a direct message: the answer is a secret.");
}

export const mayControl = ({ books, person }: { books: WithPolicy; person: Person }, ticket: Ticket): boolean =>
  ticket.mandate.personId === person.id || isAdmin(books, person) || maySteer(books, person, ticket);

/** The Ticket that a word names, if the sender may control it. Others are not even admitted to exist. */
export function namedTicket(invocation: Invocation, word: string): Ticket {
  const { books, trigger, person } = invocation;
  const ticket = books.get("tickets", word.toUpperCase());
  const isHere = ticketsOn(books, trigger.threadId).some(({ id }) => id === ticket?.id);
  const isKnown =
    ticket &&
    (isHere ||
      ticket.mandate.personId === person.id ||
      isAdmin(books, person) ||
      isKnownTo(ticket, drawsOn(trigger.audience)));
  return ticket && isKnown && mayControl(invocation, ticket)
    ? ticket
    : refuse(`There is no ${word} that you can steer.`);
}

/** What a member does in the panel. Each act is recorded as their message in the built-in chat, and needs no model. */
import { type Books, refuse } from "./books.ts";
import { type Invocation, namedTicket, requireAdmin } from "./commands/command.ts";
import { budget, pause, resume, stop, take } from "./commands/control.ts";
import { approve } from "./commands/people.ts";
import { say } from "./effects.ts";
import type { Incoming } from "./incoming.ts";
import { enter } from "./receive.ts";
import { attach } from "./routing.ts";
import { proposalOf } from "./rules/pushes.ts";
import { subscribe } from "./subscriptions.ts";
import { end } from "./tickets.ts";
import { settle } from "./triggers.ts";
import { teamMember } from "./visits.ts";

const BUTTONS = { stop, resume, take, budget, pause, approve };

export type ButtonName = keyof typeof BUTTONS;

function invocationOf(books: Books, event: Incoming, words: string[]): Invocation {
  const person = teamMember(books, event.sender.account);
  return { books, trigger: enter(books, event, person), person, words };
}

function answer({ books, trigger }: Invocation, text: string, ticket?: string): string {
  say(books, trigger, text);
  settle(books, trigger.id, "command", "done in the panel", ticket);
  return text;
}

/** Unlike a typed command, one that is refused leaves nothing behind: the caller gets the reason. */
export function press(
  books: Books,
  request: { event: Incoming; button: ButtonName; words: string[]; ticket?: string },
): string {
  // A bare `/resume` would otherwise take up the sender's stopped Tickets.
  if (request.button === "resume" && !request.ticket && !books.space.paused) refuse("Nothing is paused.");
  const invocation = invocationOf(books, request.event, request.words);
  return answer(invocation, BUTTONS[request.button].run(invocation), request.ticket);
}

/** Hands a Ticket a message, as the Router would. One that is stopped or has ended goes on. */
export function steer(books: Books, { event, ticket }: { event: Incoming; ticket: string }): void {
  if (books.where("triggers", "key", event.key).length > 0) return;
  const invocation = invocationOf(books, event, []);
  const { id, threadId, audience } = invocation.trigger;
  subscribe(books, namedTicket(invocation, ticket).id, threadId);
  settle(books, id, "pending", "");
  attach(books, { trigger: id, window: audience, ticket, batch: [] });
  settle(books, id, "delivered", `sent to ${ticket} from the panel`, ticket);
}

export function cancelTicket(books: Books, { event, ticket }: { event: Incoming; ticket: string }): string {
  const invocation = invocationOf(books, event, []);
  const named = namedTicket(invocation, ticket);
  if (!["stopped", "failed"].includes(named.state) && !proposalOf(named))
    refuse(`${ticket} is neither stopped nor failed.`);
  end(books, ticket, "cancelled");
  return answer(invocation, `Cancelled ${ticket}.`, ticket);
}

/** The opposite of `/approve`. The sender is told nothing. */
export function turnAway(books: Books, { event, trigger }: { event: Incoming; trigger: string }): string {
  const invocation = invocationOf(books, event, []);
  requireAdmin(invocation);
  if (books.get("triggers", trigger)?.outcome !== "held") refuse(`${trigger} does not await approval.`);
  settle(books, trigger, "ignored", "an admin declined it");
  return answer(invocation, `Declined ${trigger}.`);
}

/** A Worker's requests. */
import { LOCAL_REPOSITORY } from "../protocol/jobs.ts";
import { audienceAt, sourceOfRepository } from "./audience.ts";
import { type Books, bySeq, refuse } from "./books.ts";
import { hasTeamServers, sightOf } from "./briefing.ts";
import { addEffect, notify, originOf, pendingEffects, say } from "./effects.ts";
import { lapse } from "./mandate.ts";
import { adoptPull, noteHead, workIn } from "./pulls.ts";
import type { MandatedRepository, PullRequest, ReportKind, Ticket, Trigger } from "./records.ts";
import { breakQuiet, type Offering, offerCommit, requireCleared } from "./rules/pushes.ts";
import { isMute } from "./rules/standing.ts";
import { subscribe, threadsOf } from "./subscriptions.ts";
import { newThread, notePost } from "./threads.ts";
import { end, halt, isListening, isRunning, tell, update, wait } from "./tickets.ts";
import { returnToRouter } from "./triggers.ts";

export const MODEL_AWAY = "the model does not answer";

/** `call` derives from the stored step, and `read` is the last inbox item that the model had seen when it made it. */
export interface Step {
  ticket: string;
  call: string;
  read: number;
}

function permitted(books: Books, id: string): Ticket {
  const ticket = books.must("tickets", id);
  if (books.space.paused || !isRunning(ticket)) refuse(`${id} is ${books.space.paused ? "paused" : ticket.state}.`);
  const reason = lapse(books, ticket);
  return reason ? refuse(`${id} may not act: ${reason}.`) : ticket;
}

/** Makes a request that is safe to replay, and that only a running Ticket with a valid Mandate can make. */
const once =
  <R>(act: (books: Books, ticket: Ticket, request: Step & R) => void) =>
  (books: Books, request: Step & R): void => {
    if (books.must("tickets", request.ticket).lastRequest === request.call) return;
    const { id, inbox } = permitted(books, request.ticket);
    const unread = inbox.filter(({ seq }) => seq > request.read);
    act(books, update(books, id, { lastRequest: request.call, inbox: unread }), request);
  };

function requireRead({ inbox }: Ticket, read: number): void {
  if (inbox.some(({ seq, kind, answers }) => seq > read && kind !== "context" && !answers)) {
    refuse("Something has arrived that you have not read. Deal with it first.");
  }
}

function ownTrigger(books: Books, ticket: Ticket, id: string): Trigger {
  const trigger = books.get("triggers", id);
  const isOwn = trigger && trigger.kind !== "report" && trigger.source in ticket.mandate.outlets;
  if (!isOwn || (trigger.ticketId !== ticket.id && !threadsOf(books, ticket.id).includes(trigger.threadId))) {
    refuse(`${id} is not a message on this Ticket's Threads.`);
  }
  return trigger;
}

/** A report is a Trigger for the Router, in the Thread and audience of the message that it is for. */
function submit(books: Books, ticket: Ticket, named: Trigger, report: ReportKind, text: string): void {
  const to = named.kind === "ci" ? originOf(books, ticket) : named;
  if (isMute(ticket, to.threadId)) {
    if (report !== "result") refuse("Nobody hears you there. Go on alone, or decline.");
    return;
  }
  // What nobody asked for stays out of the window in which members' requests are decided, and off their budget.
  if (ticket.mandate.rule) {
    const audience = ticket.mandate.outlets[to.source] ?? to.audience;
    notePost(books, say(books, to, text, { byCode: false, ticketId: ticket.id, audience }), to.personId);
    return;
  }
  const seq = books.next("event");
  books.put("triggers", {
    ...to,
    id: `m${seq}`,
    seq,
    key: `report:${seq}`,
    kind: "report",
    audience: audienceAt(books, to.source),
    account: ticket.id,
    from: ticket.id,
    personId: null,
    standing: "agent",
    addressed: "no",
    text,
    at: books.now,
    outcome: "pending",
    reason: "awaits the Router",
    ticketId: ticket.id,
    detail: { address: to.detail.address, report, forPerson: to.personId ?? undefined },
  });
}

export const report = once<{ text: string; trigger?: string }>((books, ticket, { text, trigger }) => {
  if (!trigger) return submit(books, ticket, originOf(books, ticket), "progress", text);
  submit(books, ticket, ownTrigger(books, ticket, trigger), "answer", text);
  if (trigger !== ticket.mandate.triggerId)
    update(books, ticket.id, { owed: ticket.owed.filter((id) => id !== trigger) });
});

export const ask = once<{ text: string; trigger?: string }>((books, ticket, { text, trigger, read }) => {
  requireRead(ticket, read);
  submit(books, ticket, ownTrigger(books, ticket, trigger ?? ticket.mandate.triggerId), "question", text);
  tell(books, ticket.id, { state: "needs_input", reserved: 0 });
});

/** A result goes to each Thread where someone awaits an answer, or else to where the Ticket began. */
function conclude(books: Books, ticket: Ticket, text: string): void {
  const owed = books.find("triggers", "id", ticket.owed).sort(bySeq);
  const latestByThread = new Map(owed.map((trigger) => [trigger.threadId, trigger])).values();
  for (const to of owed.length > 0 ? latestByThread : [originOf(books, ticket)])
    submit(books, ticket, to, "result", text);
}

export const finish = once<{ summary: string }>((books, ticket, { summary, read }) => {
  requireRead(ticket, read);
  if (summary) conclude(books, breakQuiet(books, ticket), summary);
  else if (ticket.owed.length > 0) refuse(`Give a summary: ${ticket.owed.join(", ")} awaits an answer.`);
  const fields = { summary: summary || ticket.summary, owed: [], waiting: null };
  const isOpen = Object.values(ticket.work).some(({ pull }) => pull?.state === "open");
  const isOpening = pendingEffects(books).some(({ kind, ticketId }) => kind === "pull" && ticketId === ticket.id);
  if (isOpen || isOpening) halt(books, ticket.id, { ...fields, state: "in_review" });
  else end(books, ticket.id, "done", fields);
});

export const decline = once<{ reason: string }>((books, ticket, { reason, read }) => {
  requireRead(ticket, read);
  conclude(books, ticket, reason);
  end(books, ticket.id, "cancelled", { summary: reason, owed: [] });
});

export const handBack = once<{ trigger: string; reason: string }>((books, ticket, { trigger: id, reason }) => {
  const trigger = ownTrigger(books, ticket, id);
  if (trigger.outcome !== "delivered" || trigger.standing !== "member")
    refuse(`${id} is not a follow-up from a member.`);
  // The reason stays out of the ledger's Trigger unless its readers may know what the Ticket knows.
  returnToRouter(books, id, `${ticket.id} gave it back${trigger.audience === ticket.audience ? `: ${reason}` : ""}`);
  update(books, ticket.id, { owed: ticket.owed.filter((owed) => owed !== id) });
});

export const follow = once<{ thread: string; active: boolean }>((books, ticket, { thread, active }) => {
  const source = books.get("threads", thread)?.source ?? thread.match(/^(github:.+)#\d+$/)?.[1];
  // A Ticket sees all of its own Threads, so it cannot make one its own that it could not see before.
  const mayHear = (heard: string): boolean =>
    ticket.mandate.repositories.some(({ name }) => sourceOfRepository(name) === heard) ||
    sightOf(books, { ticket: ticket.id }).audiences.includes(audienceAt(books, heard)) ||
    books.where("subscriptions", "ticketId", ticket.id).some(({ threadId }) => threadId === thread);
  if (!source || !(source in ticket.mandate.outlets) || !mayHear(source))
    refuse(`${thread} is outside this Ticket's Mandate.`);
  if (!books.get("threads", thread)) books.put("threads", newThread(thread, source));
  subscribe(books, ticket.id, thread, active);
});

function pushable(ticket: Ticket, repository: string): MandatedRepository {
  const mandated = ticket.mandate.repositories.find(({ name }) => name === repository);
  if (!mandated) refuse(`${repository} is outside this Ticket's Mandate.`);
  if (mandated.pull?.fork)
    refuse("This pull request comes from a fork, which you cannot push to. Say so, and give the change as a diff.");
  if (mandated.pull && mandated.pull.head !== mandated.branch)
    refuse("Nobody asked you to change this pull request. Give the change as a diff.");
  return mandated;
}

/** Asked before a push begins, so that nothing leaves past an unread message. */
export function mayPublish(
  books: Books,
  { ticket: id, read, repository }: Omit<Step, "call"> & { repository: string },
): void {
  const ticket = permitted(books, id);
  requireRead(ticket, read);
  pushable(ticket, repository);
}

/** Asked before each exchange with a remote MCP server. Whatever a private Ticket wrote there, the team could read. */
export function mayUseServers(books: Books, { ticket: id, read }: Omit<Step, "call">): { isPrivate: boolean } {
  const ticket = permitted(books, id);
  requireRead(ticket, read);
  if (!hasTeamServers(books, id)) refuse("The team's servers are not offered here.");
  return { isPrivate: Object.values(ticket.mandate.outlets).every((audience) => audience.startsWith("private")) };
}

/** Asked before work that nobody asked for is pushed. False while it must wait for a member's approval. */
export function propose(books: Books, request: Omit<Step, "call"> & Offering): boolean {
  // A replay finds the Ticket waiting already.
  if (books.must("tickets", request.ticket).state === "needs_input") return false;
  mayPublish(books, request);
  return offerCommit(books, books.must("tickets", request.ticket), request);
}

/** The edge is about to pass a push on. From now on the checks of that commit reach the Ticket. */
export function pushing(books: Books, request: { ticket: string; repository: string; commit: string }): void {
  const ticket = permitted(books, request.ticket);
  pushable(ticket, request.repository);
  requireCleared(books, ticket, request.repository, request.commit);
  noteHead(books, ticket, request.repository, request.commit);
}

/** A member's own pull request keeps its title and text. Any other is opened or updated, and answers `call` later. */
export const publish = once<Omit<PullRequest, "call">>(
  (books, ticket, { repository, title, body, draft, call, read }) => {
    requireRead(ticket, read);
    const { pull } = pushable(ticket, repository);
    if (repository === LOCAL_REPOSITORY || workIn(ticket, repository).heads.length === 0)
      refuse("Nothing has been pushed.");
    breakQuiet(books, ticket);
    if (pull) return adoptPull(books, ticket, repository, pull.number);
    const source = sourceOfRepository(repository);
    const place = { source, threadId: source, lane: `${ticket.id} ${repository}` };
    addEffect(
      books,
      place,
      { kind: "pull", repository, title, body, draft, call },
      { ticketId: ticket.id, byCode: false },
    );
  },
);

/** The session cannot get an answer from the model, or with no `why`, has got one again. */
export function stalled(books: Books, { ticket: id, why }: { ticket: string; why?: string }): void {
  if (why) wait(books, id, MODEL_AWAY, `It keeps trying. ${why}`);
  else if (books.must("tickets", id).waiting === MODEL_AWAY) update(books, id, { waiting: null });
}

/** Words from code about the Ticket, such as the command that allows a blocked host. */
export const notice = once<{ text: string }>((books, ticket, { text }) => void notify(books, ticket, text));

export function fail(books: Books, { ticket: id, why }: { ticket: string; why: string }): void {
  const ticket = books.must("tickets", id);
  if (!isListening(ticket)) return;
  const owed = books.find("triggers", "id", [...ticket.owed, ticket.mandate.triggerId]);
  end(books, id, "failed", { summary: why, owed: [] });
  for (const to of new Map(owed.map((trigger) => [trigger.threadId, trigger])).values()) {
    if (!isMute(ticket, to.threadId))
      say(books, to, `${id} failed: ${why} \`/resume ${id}\` tries again.`, { ticketId: id });
  }
}

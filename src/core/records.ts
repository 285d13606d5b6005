/** The rows of the ledger. Times are epoch milliseconds, and money is millionths of a dollar. */
import type { Offer } from "../protocol/frames.ts";
import type { Audience } from "./audience.ts";
import type { Address, Attachment, Incoming, IncomingKind, Pull, Readers } from "./incoming.ts";
import type { Letter, Mailbox, MailDraft } from "./mail/records.ts";

export const SPACE = "main";

export interface Space {
  id: string;
  paused: boolean;
  /** The deployment's address, as signed webhooks reach it. */
  origin: string | null;
  /** A cap that an admin raised, for that day alone. */
  raised: { day: string; cap: number } | null;
}

export interface Counter {
  id: "event" | "ticket" | "person" | "schedule";
  value: number;
}

export interface Account {
  id: string;
  colleague: boolean;
  /** Repositories that GitHub last said it can write. */
  writes: string[];
  /** The time zone that its service last told. */
  zone?: string;
}

export interface Person {
  id: string;
  space: string;
  name: string;
  /** What an admin said. Settings can also make a member: see `roleOf`. */
  role: "admin" | "member" | "removed" | null;
  accounts: Account[];
  zone: string | null;
}

export interface Source {
  id: string;
  space: string;
  name: string;
  readers: Readers;
  /** Counts the times that readers joined who cannot see what came before. */
  epoch: number;
  changedAt: number;
  /** Whose direct messages these are. */
  personId: string | null;
  mode: "ignore" | "requests";
  /** An admin says that only the team reads it. */
  team: boolean;
  /** Accounts of the bots whose words reach Tickets. */
  bots: string[];
  /** Where work asked for here goes when the request names no repository. */
  repository: string | null;
  /** In a flat conversation, the Person whom we answered last, until anyone speaks. */
  awaiting: string | null;
  /** Outsiders who have been told how to get approved. */
  greeted: string[];
}

export interface Thread {
  id: string;
  space: string;
  source: string;
  title: string | null;
  flat: boolean;
  pull: Pull | null;
  /** The ids of the latest that members and the Router said, oldest first. */
  recent: string[];
  /** The Person whom we answered last, until anyone speaks. */
  awaiting: string | null;
  /** Wake-ups by bots since a person spoke. */
  botWakes: number;
}

export type Outcome =
  /** The sender could not be looked up yet. */
  | "unverified"
  /** Awaits the Router. */
  | "pending"
  /** Awaits the verdict of the Rules that watch it. */
  | "watched"
  /** From an outsider, until an admin approves them. */
  | "held"
  /** An admin's message that awaits the Watchdog. */
  | "asked"
  | "answered"
  | "opened"
  | "delivered"
  | "command"
  | "ignored"
  | "stopped"
  /** It broke the Router's turn, or can never be looked up. */
  | "set_aside";

export type ReportKind = "progress" | "answer" | "question" | "result";

export interface TriggerDetail {
  address: Address;
  url?: string;
  quoted?: Incoming["quoted"];
  attachments?: Attachment[];
  letter?: Letter;
  /** For a letter, the draft that its owner turned down, and what they want instead. */
  redo?: { draft: string; wish: string };
  /** The sender's time zone. */
  zone?: string;
  report?: ReportKind;
  /** For a report, the Person it is meant for. */
  forPerson?: string;
  /** Why a Worker gave it back, or that its Ticket ended before reading it. */
  handedBack?: string;
  /** When it began to await the Router, if that was not on arrival. */
  pendingSince?: number;
  /** Its sender has been told why there is no answer yet. */
  excused?: boolean;
  occasion?: Occasion;
  /** The Rules whose filters it passed. */
  rules?: string[];
  /** The event itself, kept while it is unverified or held. */
  event?: Incoming;
  retry?: { attempts: number; at: number };
}

export interface Trigger {
  id: string;
  /** Orders Triggers and Effects together, since clocks tie. */
  seq: number;
  key: string;
  space: string;
  kind: IncomingKind | "report" | "timer";
  source: string;
  threadId: string;
  audience: Audience;
  account: string;
  from: string;
  personId: string | null;
  standing: "member" | "stranger" | "bot" | "agent";
  /** `maybe`: nothing names us, but it may well be meant for us. */
  addressed: "yes" | "maybe" | "no";
  text: string;
  at: number;
  outcome: Outcome;
  reason: string;
  ticketId: string | null;
  detail: TriggerDetail;
}

export interface MandatedRepository {
  name: string;
  branch: string;
  /** The member's own pull request that the work is about. A fork's cannot be pushed to. */
  pull?: Pull;
}

export interface Mandate {
  personId: string;
  /** The request that is its evidence. */
  triggerId: string;
  repositories: MandatedRepository[];
  /** The sources that it may write to, each with its audience when a member allowed that. */
  outlets: Record<string, Audience>;
  budget: number;
  maxSteps: number;
  labels: string[];
  fromCheckout: boolean;
  /** The Rule that granted it, when nobody asked. Then `personId` is the admin who answers for that Rule. */
  rule?: string;
  /** It may not speak or push until its change is proven. */
  quiet?: boolean;
  /** It may not speak where it began: nobody can be answered there, or they may not know of its repository. */
  silent?: boolean;
  /** A stranger's words or a fork prompted it: no secrets, no personal machine, and each push needs approval. */
  untrusted?: boolean;
}

export type TicketState =
  "queued" | "working" | "needs_input" | "in_review" | "stopped" | "done" | "cancelled" | "failed";

export interface InboxItem {
  seq: number;
  /** `event` comes from code or a bot. `context` is the only kind that does not wake the Worker. */
  kind: "message" | "overheard" | "event" | "context";
  triggerId?: string;
  text?: string;
  /** The open tool call that this answers. */
  answers?: string;
  /** The Worker's window is cleared before it reads this. */
  restarts?: boolean;
}

/** What became of a Ticket's branch in one repository. */
export interface Work {
  /** Its latest commits, newest last. */
  heads: string[];
  /** The head whose failure has already woken the Worker. */
  failedHead?: string;
  /** For quiet work: the commit with which `command` went from failing to passing. */
  proof?: { commit: string; command: string };
  /** For untrusted work: the commit that it wants to push, and who approved it. */
  proposal?: { commit: string; diff: string; approvedBy?: string };
  pull?: { number: number; url?: string; state: "open" | "merged" | "closed" };
}

export interface Spent {
  calls: number;
  input: number;
  cached: number;
  output: number;
  cost: number;
  charge: number;
}

export interface Ticket {
  id: string;
  seq: number;
  space: string;
  title: string;
  note: string;
  /** Where it began, and so who may see its title and note. */
  audience: Audience;
  threadId: string;
  mandate: Mandate;
  state: TicketState;
  /** Why it is not moving, in words for people. */
  waiting: string | null;
  /** Open, or its session has yet to hear of a change. */
  active: boolean;
  machineId: string | null;
  /** Personal machines that their owners lent for it. */
  lent: string[];
  /** What the Worker has not read yet. */
  inbox: InboxItem[];
  inboxSeq: number;
  /** Triggers whose senders await an answer from it. */
  owed: string[];
  work: Record<string, Work>;
  /** Failed checks that it was woken for since a person spoke. */
  ciFixes: number;
  spent: Spent;
  /** Set aside for its next model call. */
  reserved: number;
  /** Raised by each change that its session must hear of. */
  revision: number;
  /** When to tell its session; null once that is done. */
  briefAt: number | null;
  /** Raised whenever its processes must die. A job of an earlier generation never starts. */
  generation: number;
  /** Machines that have yet to hear of that. */
  halting: string[];
  status: { text: string; key: string | null };
  /** The Worker's latest request, so that a replay changes nothing. */
  lastRequest: string | null;
  summary: string | null;
  createdAt: number;
  updatedAt: number;
}

export interface Subscription {
  id: string;
  ticketId: string;
  threadId: string;
  active: boolean;
}

export interface PullRequest {
  repository: string;
  title: string;
  body: string;
  draft: boolean;
  /** The tool call that waits for it. */
  call: string;
}

export type Action =
  { kind: "post" | "status" | "react"; address: Address } | ({ kind: "pull" } & PullRequest) | { kind: "dispatch" };

export interface Effect {
  id: string;
  seq: number;
  space: string;
  /** Effects of one lane leave in order, one at a time. */
  lane: string;
  source: string;
  threadId: string;
  /** The readers that it was written for. */
  audience: Audience;
  action: Action;
  kind: Action["kind"];
  text: string;
  /** Fixed words from code, which leave even when work is halted. */
  byCode: boolean;
  ticketId: string | null;
  triggerId: string | null;
  state: "pending" | "sent" | "parked" | "dropped";
  reason: string | null;
  /** The end of its lease or back-off. */
  dueAt: number;
  attempts: number;
  /** Attempts that may have arrived. */
  unsure: number;
  messageKey: string | null;
  createdAt: number;
}

export interface Machine {
  id: string;
  space: string;
  name: string;
  kind: "personal" | "shared";
  ownerId: string | null;
  /** Its disk goes when it does. */
  onDemand: boolean;
  tokenHash: string;
  offer: Offer | null;
  online: boolean;
  revoked: boolean;
  seenAt: number;
  createdAt: number;
}

/** A one-time code that links an account, pairs a machine or signs in. A `visit` is a signed-in browser. */
export interface Code {
  id: string;
  grants: "link" | "sign_in" | "visit" | Machine["kind"];
  personId: string;
  expiresAt: number;
}

/** A reminder, or work to be asked for, at a time or again and again. */
export interface Schedule {
  id: string;
  seq: number;
  space: string;
  kind: "reminder" | "work";
  text: string;
  /** Null when it runs once. */
  cron: string | null;
  zone: string;
  nextAt: number;
  /** Who asked. Its owner is whichever Person has that account on the day. */
  account: string;
  /** The request, which is also where it is answered. */
  triggerId: string;
  source: string;
  threadId: string;
  audience: Audience;
  state: "active" | "done" | "cancelled";
  /** Why it ended or skips runs, when that was not its owner's wish. */
  reason: string | null;
  /** A reminder's latest Effect, or work's latest Trigger. */
  lastRun: string | null;
}

/** One day's model calls, of the Router or of one Ticket. */
export interface DayUsage extends Spent {
  id: string;
  day: string;
  ticketId: string | null;
  /** Counts against the Rules' share of the day. */
  byRule: boolean;
}

/** `issue` and `pull` are newly opened ones, and `red` is a failed check on the default branch. */
export type Occasion = "message" | "issue" | "pull" | "red";

/** What an admin says of a Rule. All but `text` is enforced by code. */
export interface Terms {
  text: string;
  mode: "off" | "dry-run" | "quiet" | "live";
  /** The sources that it watches. A final `*` stands for any ending. */
  sources: string[];
  on: Occasion[];
  /** A Trigger must hold one of these, if there are any. */
  words: string[];
  /** Whether it also sees what strangers and listed bots say. */
  strangers: boolean;
  /** Where its work goes, when not to the source's own or usual repository. */
  repository: string | null;
  /** How often it may act in a day. */
  dailyCap: number;
}

export interface Revision {
  version: number;
  terms: Terms;
  personId: string;
  why: string;
  at: number;
  /** The version that an undo brought back. */
  restores?: number;
}

export interface Rule extends Terms {
  id: string;
  seq: number;
  space: string;
  /** The admin who answers for it: the last to change it. */
  personId: string;
  /** Oldest first. The last is in force. */
  history: Revision[];
  acted: { day: string; count: number };
  /** Past Triggers that it has yet to be tried on. */
  trial: string[];
}

/** What a Rule did about a Trigger, or would have done. */
export interface Verdict {
  id: string;
  ruleId: string;
  version: number;
  triggerId: string;
  threadId: string;
  audience: Audience;
  action: "reply" | "work";
  /** The Trigger's own words that call for it. */
  quote: string;
  /** The reply, or the Ticket's title. */
  text: string;
  outcome: "would" | "did" | "refused";
  reason: string;
  ticketId: string | null;
  mark: "right" | "wrong" | null;
  at: number;
}

/** One version of what is appended to a role's prompt. */
export interface Addition {
  id: string;
  role: "router" | "worker";
  version: number;
  text: string;
  by: string;
  /** The admin's message that asked for it, unless they used the panel. */
  triggerId: string | null;
  at: number;
  current: boolean;
}

export interface Rows {
  additions: Addition;
  spaces: Space;
  counters: Counter;
  people: Person;
  sources: Source;
  threads: Thread;
  triggers: Trigger;
  tickets: Ticket;
  subscriptions: Subscription;
  effects: Effect;
  machines: Machine;
  codes: Code;
  mailboxes: Mailbox;
  drafts: MailDraft;
  schedules: Schedule;
  usage: DayUsage;
  rules: Rule;
  verdicts: Verdict;
}

export type Table = keyof Rows;

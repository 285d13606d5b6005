/** The rows and values of mail and calendars. */
import type { Audience } from "../audience.ts";
import type { Address } from "../incoming.ts";

export interface Span {
  start: number;
  end: number;
}

/** An event, a series of them, or a to-do. */
export interface Entry {
  uid: string;
  /** The occurrence of its series that it replaces, or empty. */
  instance: string;
  sequence: number;
  isTask: boolean;
  title: string;
  place: string;
  notes: string;
  organizer?: string;
  /** Cancelled, declined or completed. */
  isOver: boolean;
  isBusy: boolean;
  awaitsAnswer: boolean;
  allDay: boolean;
  /** Its occurrences in the span that was asked for. */
  times: Span[];
  /** Why its times are unknown. */
  problem?: string;
}

/** What an outsider sent for a member: a mail, an invitation or a to-do. It carries nobody's authority. */
export interface Letter {
  mailbox: string;
  entry?: Entry;
}

/** One member's mail and calendars. */
export interface Mailbox {
  /** The account that set it up, so that it follows a `/link`. */
  id: string;
  space: string;
  /** Their own mail address. */
  address: string | null;
  /** The tag of the address at which they speak to us. */
  secret: string | null;
  /** The tag of the address at which letters reach them. */
  inbox: string | null;
  /** The command that they last gave. Notices answer it. */
  homeId: string;
  /** Each is a secret. */
  feeds: string[];
  polledAt: number;
  /** What they were last told is wrong with their feeds. */
  trouble: string;
  /** When the latest mails of each kind came. */
  arrivals: { own: number[]; letters: number[] };
}

/** A mail to an outsider. Only its owner's word changes or sends it. */
export interface MailDraft {
  id: string;
  space: string;
  mailbox: string;
  audience: Audience;
  /** What it answers: a letter, or its owner's request. */
  triggerId: string;
  /** Where it goes. */
  source: string;
  threadId: string;
  address: Address;
  /** For the owner alone: what came, what the calendar says, and the background. */
  about: string;
  text: string;
  state: "waiting" | "approved" | "discarded";
  effectId: string | null;
  createdAt: number;
}

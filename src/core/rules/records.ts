import type { Audience } from "../audience.ts";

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

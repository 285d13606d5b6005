/** Due work is rows. This is the one place that says what there is to do, and when. */
import type { Books } from "./books.ts";
import { laneHeads } from "./outbox.ts";
import type { Effect, Machine, Ticket, Trigger } from "./records.ts";
import { deadlineOf } from "./routing.ts";
import { nextRunAt } from "./schedules/run.ts";
import { today } from "./spending.ts";
import { activeTickets } from "./tickets.ts";
import { pendingTriggers } from "./triggers.ts";

export interface Due {
  effects: Effect[];
  briefings: Ticket[];
  /** For the Router to decide. None while everything is paused. */
  undecided: Trigger[];
  unverified: Trigger[];
  /** Revoked, and still connected. */
  cutOff: Machine[];
  /** When code must next speak for the Router. */
  deadline: number;
  /** When the next schedule runs. Never, while everything is paused. */
  scheduleAt: number;
  paused: boolean;
  /** What is left of today's budget. */
  budget: number;
}

export function due(books: Books): Due {
  const { paused } = books.space;
  const pending = pendingTriggers(books);
  const { cap, spent, reserved } = today(books);
  const awaited = pending.filter(({ kind }) => !paused || kind !== "report");
  return {
    effects: laneHeads(books),
    briefings: activeTickets(books).filter(({ briefAt }) => briefAt !== null),
    undecided: paused ? [] : pending,
    unverified: books.where("triggers", "outcome", "unverified"),
    cutOff: books.where("machines", "online", true).filter(({ revoked }) => revoked),
    deadline: awaited.reduce((soonest, trigger) => Math.min(soonest, deadlineOf(trigger)), Infinity),
    scheduleAt: nextRunAt(books),
    paused,
    budget: cap - spent - reserved,
  };
}

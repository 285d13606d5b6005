import type { Audience } from "../audience.ts";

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

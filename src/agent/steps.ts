/** What a session shows the Watchdog. */

export interface Vitals {
  /** Model calls so far, its sub-agents' included. */
  calls: number;
  /** When its alarm was to ring, or Infinity while it runs, or waits for a job or a message. */
  dueAt: number;
  /** While its loop runs: when that last began or got an answer from the model. */
  busySince: number | undefined;
  hasOutage: boolean;
}

export interface Step {
  did: string;
  got: string;
  /** Equal for steps that did the same and got the same. */
  digest: string;
}

export interface Story {
  opening: string;
  /** What members told it. */
  words: string;
  /** The latest, oldest first. */
  steps: Step[];
}

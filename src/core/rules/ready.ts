/** Rules that most teams want. Each still needs its sources, and starts as a dry run. */
import type { Terms } from "../records.ts";

export type ReadyRule = Pick<Terms, "text" | "on" | "strangers"> & { title: string };

export const READY_RULES: Record<string, ReadyRule> = {
  bugs: {
    title: "Reproduce and fix reported bugs",
    text: "When someone reports that our software does something wrong, and says enough to reproduce it, reproduce it with a test and fix it. Questions, wishes and opinions are no reports.",
    on: ["message", "issue"],
    strangers: true,
  },
  red: {
    title: "Fix a red default branch",
    text: "When a check fails on the default branch, read its log, find the cause and fix it. Never weaken, skip or delete a test. Leave failures that the code did not cause.",
    on: ["red"],
    strangers: false,
  },
  reviews: {
    title: "Review new pull requests",
    text: "When a pull request is opened, review it: read the change, run its tests, and report real faults, each with its file and line. Change nothing. If you find none, say so in one line.",
    on: ["pull"],
    strangers: true,
  },
};

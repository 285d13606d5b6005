/** What the daemon tells the runner, a line of JSON each. The runner answers `{id, result}`. */
import type { Checkout, Operation } from "../../../src/protocol/jobs.ts";

/** Where `push` leaves the local repository's commits, in the sandbox's folder. */
export const BUNDLE = "delivery.bundle";

export interface Clone extends Checkout {
  mirror: string;
  origin: string;
  /** A folder that may hold the owner's `repository`, `changes.patch` and `files`. */
  seed: string;
  setup?: string;
}

export interface Plan {
  clones: Clone[];
  requester: string;
  /** The last sandbox was closed for a change of policy. */
  isRestart: boolean;
  /** Ports of the machine that are joined to the sandbox's own loopback. */
  ports: string[];
  npmrc: string[];
  /** A package cache that the repository's Tickets share. */
  cache?: string;
}

export type Task =
  | Exclude<Operation, { op: "show" | "mcp" | "agent" }>
  | (Extract<Operation, { op: "mcp" | "agent" }> & { command: string[] })
  | ({ op: "prepare" } & Plan)
  | { op: "fetch"; repository: string }
  /** Lists what would be lost with the workspace. */
  | { op: "spare" };

export type Order = { id: string; task: Task } | { stop: string };

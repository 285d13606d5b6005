/** The sandbox's own folders. It starts in the one that it may write. */
import { join } from "node:path";
import type { JobResult } from "../../../src/protocol/jobs.ts";

export const BOX = process.cwd();
export const WORK = join(BOX, "work");
export const OWN_HOME = join(BOX, "home");
export const TEMPORARY = join(BOX, "tmp");
export const LOGS = join(BOX, "logs");

export type Outcome = Omit<JobResult, "durationMs">;

export const ok = (output = ""): Outcome => ({ status: "ok", output });

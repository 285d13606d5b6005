import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";

/** Two runtimes on one folder would corrupt it. The system lets go of SQLite's lock however this process ends. */
export function lock(state: string): DatabaseSync {
  const held = new DatabaseSync(join(state, "lock"));
  try {
    held.exec("BEGIN EXCLUSIVE");
  } catch {
    throw new Error(`Frontdesk already runs on ${state}. Stop that one, or give this one another --state.`);
  }
  return held;
}

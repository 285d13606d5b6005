import { spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";

/** A command that sleeps for good, and that no other process has in its name. */
export const sleeper = () => `sleep ${randomInt(1e8, 1e9)}`;

export const isRunning = (command) => spawnSync("pgrep", ["-fx", command]).status === 0;

/** Ends a `sleeper`, so that the command around it goes on. */
export const wake = (command) => spawnSync("pkill", ["-fx", command]);

/** Real pipes. Node's own are sockets, which `> /dev/stderr` cannot open, and a file would be truncated by it. */
import { execFileSync } from "node:child_process";
import { constants, openSync, readSync, unlinkSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { LOGS } from "./place.ts";

const BATCH = 32;
/** The most that a pipe holds. */
const CAPACITY_BYTES = 1024 * 1024;

const spare: string[] = [];
const scratch = Buffer.allocUnsafe(CAPACITY_BYTES);

/** `drain` passes on what has been written so far, without waiting for writers that remain. */
export function openPipe(onData: (chunk: Buffer) => void): { writeEnd: number; drain(): void } {
  if (spare.length === 0) {
    const names = Array.from({ length: BATCH }, () => join(LOGS, `.pipe-${Math.random().toString(36).slice(2)}`));
    execFileSync("mkfifo", names);
    spare.push(...names);
  }
  const path = spare.pop() as string;
  const readEnd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writeEnd = openSync(path, constants.O_WRONLY);
  unlinkSync(path);
  const reader = new Socket({ fd: readEnd, readable: true, writable: false }).on("data", onData).on("error", () => {});
  const drain = (): void => {
    try {
      if (!reader.destroyed) onData(Buffer.from(scratch.subarray(0, readSync(readEnd, scratch))));
    } catch {
      // It is empty.
    }
  };
  return { writeEnd, drain };
}

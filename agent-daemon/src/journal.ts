/** What it takes to start each job once, and to hand each result over after a break: an append-only file. */
import {
  appendFileSync,
  closeSync,
  existsSync,
  fdatasyncSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import type { JobResult } from "../../src/protocol/jobs.ts";

/** The cloud repeats a start only until it has the result, so the ids of old jobs can go. */
const MAX_SETTLED = 20_000;
const COMPACT_AFTER_CHARS = 16_000_000;

export const LOST: JobResult = { status: "lost", output: "", durationMs: 0 };

/** With neither, the job has begun. */
type Entry = { id: string; result?: JobResult; settled?: true };

export class Journal {
  /** Jobs that have begun, each with its result once it has ended, until that is acknowledged. */
  readonly open = new Map<string, JobResult | undefined>();
  readonly #path: string;
  #settled = new Set<string>();
  #file = -1;
  #chars = 0;

  constructor(path: string) {
    this.#path = path;
    // A line that a power cut left unfinished is the last one.
    const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
    for (const line of lines) this.#apply(JSON.parse(line));
    for (const [id, result] of this.open) this.open.set(id, result ?? LOST);
    this.#compact();
  }

  knows(id: string): boolean {
    return this.open.has(id) || this.#settled.has(id);
  }

  /** On disk before the job starts, so that not even a power cut can make it start again. */
  begin(id: string): void {
    this.#append({ id });
    fdatasyncSync(this.#file);
  }

  end(id: string, result: JobResult): void {
    this.#append({ id, result });
  }

  settle(id: string): void {
    if (this.open.get(id)) this.#append({ id, settled: true });
    if (this.#chars > COMPACT_AFTER_CHARS) this.#compact();
  }

  #apply({ id, result, settled }: Entry): void {
    if (!settled) this.open.set(id, result);
    else {
      this.open.delete(id);
      this.#settled.add(id);
    }
  }

  #append(entry: Entry): void {
    const line = `${JSON.stringify(entry)}\n`;
    appendFileSync(this.#file, line);
    this.#chars += line.length;
    this.#apply(entry);
  }

  #compact(): void {
    this.#settled = new Set([...this.#settled].slice(-MAX_SETTLED));
    const entries = [
      ...[...this.#settled].map((id) => ({ id, settled: true })),
      ...[...this.open].map(([id, result]) => ({ id, result })),
    ];
    const text = entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");
    writeFileSync(`${this.#path}.new`, text, { mode: 0o600, flush: true });
    renameSync(`${this.#path}.new`, this.#path);
    if (this.#file >= 0) closeSync(this.#file);
    this.#file = openSync(this.#path, "a");
    this.#chars = 0;
  }
}

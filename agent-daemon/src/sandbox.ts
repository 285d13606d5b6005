/** The daemon's end of one running sandbox. All that comes out of it is untrusted. */
import { type ChildProcess, fork } from "node:child_process";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import * as z from "zod";
import { JobResult, MAX_FILE_BYTES } from "../../src/protocol/jobs.ts";
import type { Rules } from "./rules.ts";
import type { Order, Task } from "./runner/orders.ts";

const WARDEN = fileURLToPath(new URL("warden.js", import.meta.url));
const MAX_LINE_CHARS = 2 * MAX_FILE_BYTES;
const MAX_BLOCKED = 5;
/** A runner that has not ended a stopped job by then is killed with its sandbox. */
const STOP_PATIENCE_MS = 3000;

const Answer = z.object({ id: z.string(), result: JobResult.omit({ allow: true, guides: true }) });

export class Sandbox {
  /** Hosts that the proxy refused, as `host:port`, until someone takes them. */
  readonly blocked = new Set<string>();
  isClosed = false;
  readonly #warden: ChildProcess;
  readonly #waiting = new Map<string, (result: JobResult) => void>();
  #complaint = "";

  constructor(rules: Rules) {
    // Short, as it holds sockets.
    const scratch = realpathSync(mkdtempSync(join(tmpdir(), "fd-")));
    this.#warden = fork(WARDEN, {
      cwd: scratch,
      env: { ...process.env, TMPDIR: scratch },
      execArgv: ["--max-semi-space-size=2"],
      stdio: ["pipe", "pipe", "pipe", "ipc"],
      detached: true,
    });
    this.#warden.send(rules);
    this.#warden.on("message", ({ host, port }: { host: string; port: number }) => {
      if (this.blocked.size < MAX_BLOCKED) this.blocked.add(`${host}:${port}`);
    });
    this.#warden.on("error", () => this.close());
    this.#warden.stdin?.on("error", () => {});
    this.#warden.stderr?.on("data", (chunk) => {
      this.#complaint = `${this.#complaint}${chunk}`.slice(-1000);
    });
    this.#warden.on("exit", () => {
      rmSync(scratch, { recursive: true, force: true });
      this.close();
    });
    let rest = "";
    this.#warden.stdout?.setEncoding("utf8").on("data", (chunk) => {
      const lines = `${rest}${chunk}`.split("\n");
      rest = lines.pop() ?? "";
      try {
        if (rest.length > MAX_LINE_CHARS) throw new RangeError();
        for (const { id, result } of lines.map((line) => Answer.parse(JSON.parse(line))))
          this.#waiting.get(id)?.(result);
      } catch {
        this.close();
      }
    });
  }

  /** Never rejects. */
  perform(id: string, task: Task, signal?: AbortSignal): Promise<JobResult> {
    if (this.isClosed || signal?.aborted) return Promise.resolve(this.#ending);
    let impatience: NodeJS.Timeout | undefined;
    const stop = (): void => {
      this.#order({ stop: id });
      if (task.op === "run" || task.op === "agent") impatience = setTimeout(() => this.close(), STOP_PATIENCE_MS);
    };
    signal?.addEventListener("abort", stop);
    this.#order({ id, task });
    return new Promise<JobResult>((resolve) => this.#waiting.set(id, resolve)).finally(() => {
      this.#waiting.delete(id);
      signal?.removeEventListener("abort", stop);
      clearTimeout(impatience);
    });
  }

  /** Hosts change at once. The rest of the rules are fixed when a sandbox starts. */
  update(rules: Rules): void {
    if (!this.isClosed) this.#warden.send(rules);
  }

  /** Ends every process in it. */
  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    try {
      process.kill(-(this.#warden.pid as number), "SIGKILL");
    } catch {
      // It has ended by itself.
    }
    this.#warden.stdin?.destroy();
    for (const resolve of this.#waiting.values()) resolve(this.#ending);
  }

  get #ending(): JobResult {
    return {
      status: "failed",
      output: `The sandbox ended, and its processes with it. ${this.#complaint}`.trim(),
      durationMs: 0,
    };
  }

  #order(order: Order): void {
    // readline takes these two for line ends.
    const line = JSON.stringify(order).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
    this.#warden.stdin?.write(`${line}\n`);
  }
}

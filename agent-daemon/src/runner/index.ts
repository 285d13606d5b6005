/** The runner: the one long-lived process inside a sandbox. Every command and file operation happens here. */
import { createInterface } from "node:readline";
import { MAX_RESULT_BYTES } from "../../../src/protocol/limits.ts";
import { commitChange, runWithout } from "./change.ts";
import { fetchOrigin, push, spare, unpublished } from "./clones.ts";
import { logOf, run, stopAll, stopCommand } from "./commands.ts";
import { edit } from "./edit.ts";
import { read, readLines, tail, write } from "./files.ts";
import type { Order, Task } from "./orders.ts";
import type { Outcome } from "./place.ts";
import { prepare, takeRemarks } from "./prepare.ts";

const stoppers = new Map<string, AbortController>();

async function perform(id: string, task: Task, stop: AbortSignal): Promise<Outcome> {
  switch (task.op) {
    case "prepare":
      return prepare(task);
    case "run": {
      const remarks = takeRemarks();
      const start = (): Promise<Outcome> => run(id, task.command, task.timeoutMs);
      const outcome = await (task.without ? runWithout(task.without, start) : start());
      return { ...outcome, output: remarks + outcome.output };
    }
    // Each brings a large SDK, which most Tickets never need.
    case "mcp":
      return (await import("./mcp.ts")).askServer(id, task, stop);
    case "agent":
      return (await import("./agents.ts")).askAgent(id, task, stop);
    case "read":
      return read(task);
    case "write":
      return write(task);
    case "edit":
      return edit(task);
    case "output":
      return readLines(logOf(task.job), task);
    case "tail":
      return tail(logOf(task.job));
    case "unpublished":
      return unpublished(task.repository);
    case "push":
      return push(task.repository, task.message, task.commit);
    case "commit":
      return commitChange(task.repository, task.message);
    case "fetch":
      return fetchOrigin(task.repository);
    case "spare":
      return spare();
  }
}

const orders = createInterface({ input: process.stdin });

orders.on("line", async (line) => {
  const order: Order = JSON.parse(line);
  if ("stop" in order) {
    stoppers.get(order.stop)?.abort();
    return stopCommand(order.stop);
  }
  const stopper = new AbortController();
  stoppers.set(order.id, stopper);
  const outcome = await perform(order.id, order.task, stopper.signal).catch(
    (error): Outcome => ({ status: "failed", output: error.message }),
  );
  stoppers.delete(order.id);
  const result = { ...outcome, output: outcome.output.slice(0, MAX_RESULT_BYTES), durationMs: 0 };
  process.stdout.write(`${JSON.stringify({ id: order.id, result })}\n`);
});

orders.on("close", () => {
  stopAll();
  process.exit();
});

/** Sub-agents: jobs that the session does itself, each with a transcript of its own that nobody else reads. */
import * as z from "zod";
import { tag } from "../../agent/markup.ts";
import { type Tools, toolFor } from "../../agent/tools.ts";
import { refuse } from "../../core/books.ts";
import { MAX_RESULT_BYTES } from "../../protocol/jobs.ts";
import type { CallContext, Session } from "../context.ts";
import { endJob, perform, startInBackground, stopJob } from "../jobs.ts";
import type { Store } from "../store.ts";
import { rareTool } from "../toolbox.ts";

const MAX_AT_ONCE = 4;
const MAX_TASK_CHARS = 20_000;
const ROLE =
  "You are a sub-agent of this Ticket's Worker, in its workspace. Do only the task below. You cannot publish or reach people: finish gives your summary to the Worker, who sees nothing else of your work.";

/** What the Worker was first told, and the task. */
export function subAgentOpening(store: Store): string {
  const { operation } = store.job(store.delegated ?? 0) ?? {};
  const task = operation?.op === "delegate" ? operation.task : "";
  return [store.worker.visible[0]?.message.content, ROLE, tag("message", { from: "Worker" }, task)].join("\n");
}

export async function endSubAgent(session: Session, status: "ok" | "failed", output: string): Promise<void> {
  const { store } = session;
  for (const job of store.openJobs) await stopJob(session, job);
  endJob(store, store.delegated ?? 0, { status, output, durationMs: 0 });
  store.set({ idle: true });
}

export const delegateTools: Tools<CallContext> = {
  delegate: rareTool(
    "Give a part of the work, such as a wide search, to a sub-agent with a fresh context. It shares your workspace and budget, knows only the guides and `task`, and answers with a summary.",
    { task: z.string().trim().min(1).max(MAX_TASK_CHARS), background: z.boolean().optional() },
    async ({ task, background }, context) => {
      const { store, step } = context;
      if (!store.jobByKey(`${step.call}/`) && store.subAgents.length >= MAX_AT_ONCE)
        refuse(`${MAX_AT_ONCE} sub-agents are at work.`);
      return (background ? startInBackground : perform)(context, { op: "delegate", task });
    },
  ),
};

export const subAgentTools: Tools<CallContext> = {
  finish: toolFor<CallContext>()("", { summary: z.string().max(MAX_RESULT_BYTES) }, async ({ summary }, context) => {
    await endSubAgent(context, "ok", summary);
    return "Finished.";
  }),
};

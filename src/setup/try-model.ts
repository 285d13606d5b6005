import * as z from "zod";
import { createModel } from "../agent/model.ts";
import { specsOf } from "../agent/tools.ts";
import { ModelError, type Prompt } from "../agent/types.ts";
import type { App } from "../app.ts";
import type { Values } from "../settings.ts";

const PATIENCE_SECONDS = 90;
const TOOLS = specsOf({ ready: { about: "Says that you are ready.", schema: z.object({}) } });
const MODEL_OF = { router: "ROUTER_MODEL", worker: "WORKER_MODEL", watchdog: "WATCHDOG_MODEL" };

/** Asks each role's model for one tool call. Resolves to what is wrong. The fallback is left out, as it would hide that. */
export async function tryModel({ env, core }: App, values: Values): Promise<string[]> {
  const main = Object.entries(values).filter(([name]) => !name.startsWith("FALLBACK_"));
  const model = createModel(Object.fromEntries(main), env.AI);
  const advice = (setting: string): string =>
    values.OPENAI_BASE_URL || values.OPENAI_API_KEY || values.MODEL_PROVIDER
      ? `Check OPENAI_API_KEY, OPENAI_BASE_URL and ${setting}.`
      : "The default model on Workers AI needs the Workers Paid plan. Or give another provider's key.";

  async function fault(role: Prompt["role"]): Promise<string | undefined> {
    const signal = AbortSignal.timeout(PATIENCE_SECONDS * 1000);
    const messages = [{ role: "user" as const, content: "Call the tool `ready`, and write nothing." }];
    try {
      const { reply, usage } = await model.complete({ role, messages, tools: TOOLS, conversation: "check", signal });
      await core("recordUsage", { spent: { ...usage, calls: 1 } });
      if (!reply.tool_calls?.length) return `The model called no tool. Set ${MODEL_OF[role]} to one that can.`;
    } catch (error) {
      if (signal.aborted) return `The model gave no answer in ${PATIENCE_SECONDS} seconds. ${advice(MODEL_OF[role])}`;
      if (!(error instanceof ModelError)) throw error;
      return `${error.message} ${advice(MODEL_OF[role])}`;
    }
  }

  const faults = [fault("router"), fault("worker"), values.WATCHDOG_MODEL && fault("watchdog")];
  const first = (await Promise.all(faults)).find(Boolean);
  return first ? [first] : [];
}

/** A job is one turn of a coding agent. A later job for the same agent interrupts it, and goes on in its session. */
import type { SessionUpdate } from "@agentclientprotocol/sdk";
import { Agent } from "./acp.ts";
import { Output } from "./commands.ts";
import type { Task } from "./orders.ts";
import type { Outcome } from "./place.ts";

const START_TIMEOUT_MS = 120_000;
/** An agent that has not given up its turn by then is ended, and started again. */
const CANCEL_PATIENCE_MS = 10_000;
const ANSWER_CHARS = 8000;

type AgentTask = Task & { op: "agent" };

const agents = new Map<string, Agent>();
const turns = new Map<string, { over: Promise<unknown>; interrupter: AbortController }>();

async function turn(job: string, task: AgentTask, stop: AbortSignal, interruption: AbortSignal): Promise<Outcome> {
  if (stop.aborted || interruption.aborted) return { status: "stopped", output: "" };
  const known = agents.get(task.agent);
  const agent = known && !known.program.isOver ? known : new Agent(task.agent, task.command);
  agents.set(task.agent, agent);
  const log = new Output(job);
  let answer = "";
  const record = (update: SessionUpdate): void => {
    if (update.sessionUpdate === "tool_call") {
      log.add(Buffer.from(`\n[${update.title}]\n`));
      answer = "";
    } else if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      log.add(Buffer.from(update.content.text));
      answer += update.content.text;
      if (answer.length > ANSWER_CHARS) answer = answer.slice(-ANSWER_CHARS).replace(/^\S{0,200}/, "");
    }
  };
  let isLate = false;
  const endAfter = (ms: number): NodeJS.Timeout =>
    setTimeout(() => {
      isLate = true;
      agent.program.stop();
    }, ms);
  const timers = [endAfter(START_TIMEOUT_MS), endAfter(task.timeoutMs)];
  stop.onabort = () => agent.program.stop();
  interruption.onabort = () => {
    agent.cancel();
    timers.push(endAfter(CANCEL_PATIENCE_MS));
  };
  try {
    const memory = await agent.open();
    clearTimeout(timers[0]);
    // Only now, as a session that is loaded tells its whole past again.
    agent.onUpdate = record;
    const reason = await agent.prompt(memory, task.messages, task.note);
    const output = `${answer}\n[The tool \`output\` shows its steps.]`;
    if (reason === "end_turn") return { status: "ok", output };
    return { status: reason === "cancelled" ? "stopped" : "failed", output: `${output}\n[It ended with ${reason}.]` };
  } catch (error) {
    const output = `${answer}\n${await agent.program.fail(error as Error)}`.trim();
    return { status: isLate ? "timeout" : "failed", output };
  } finally {
    [stop.onabort, interruption.onabort] = [null, null];
    for (const timer of timers) clearTimeout(timer);
    log.close();
  }
}

export function askAgent(job: string, task: AgentTask, stop: AbortSignal): Promise<Outcome> {
  const earlier = turns.get(task.agent);
  earlier?.interrupter.abort();
  const interrupter = new AbortController();
  const outcome = Promise.resolve(earlier?.over).then(() => turn(job, task, stop, interrupter.signal));
  turns.set(task.agent, { over: outcome.catch(() => {}), interrupter });
  return outcome;
}

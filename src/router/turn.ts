import { estimateTokens } from "../agent/tokens.ts";
import { argumentsOf, callTool, specsOf, type Tools } from "../agent/tools.ts";
import { type Message, type Model, ModelError, type Reply, type ToolCall, type ToolSpec } from "../agent/types.ts";
import type { Forge } from "../channels/forge.ts";
import { additionFor, withAdditions } from "../core/additions.ts";
import { type Audience, drawsOn } from "../core/audience.ts";
import type { Trigger } from "../core/records.ts";
import type { Core } from "../core/requests.ts";
import { History } from "../ledger/history.ts";
import type { Keeper } from "../ledger/keeper.ts";
import type { Internet } from "../web/fetch.ts";
import type { RouterContext } from "./context.ts";
import instructions from "./prompt.txt";
import { tools } from "./tools.ts";
import { describeTrigger, emptyWindow, extend, type Window } from "./window.ts";

const MAX_REQUESTS = 6;
const MAX_CALLS = 40;
/** Past this, the window is rebuilt from the ledger. */
const MAX_RUN_TOKENS = 4000;
const REBUILT_MESSAGES = 8;

/** The fixed prefix of a turn's requests. */
interface Part<Context> {
  instructions: string;
  tools: Tools<Context>;
  specs: ToolSpec[];
  tokens: number;
}

export function partOf<Context>(instructions: string, tools: Tools<Context>): Part<Context> {
  const specs = specsOf(tools);
  return { instructions, tools, specs, tokens: estimateTokens([instructions, specs]) };
}

const frontDesk = partOf(instructions, tools);

export interface TurnHost {
  db: D1Database;
  read: Keeper["read"];
  core: Core;
  model: Model;
  forge: Forge | undefined;
  internet: Internet;
  /** Holds that much of the day's budget while `call` runs. */
  withBudget<R>(charge: number, call: () => Promise<R>): Promise<R>;
}

/**
 * Asks the model until every Trigger of the batch has an outcome, with no closing request. Without a window it is
 * rebuilt, and with `bare` from nothing but the batch. Resolves to the window for the next turn.
 */
export async function takeTurn(
  host: TurnHost,
  audience: Audience,
  batch: Trigger[],
  kept: Window | undefined,
  bare: boolean,
): Promise<Window> {
  const history = new History(host.db, { audiences: drawsOn(audience) });
  const base = kept && !bare && estimateTokens(kept.messages) <= MAX_RUN_TOKENS ? kept : emptyWindow();
  const earlier =
    base === kept || bare ? [] : await history.recent(audience, (batch.at(-1)?.seq ?? 0) + 1, REBUILT_MESSAGES);
  const window = await host.read((books) => extend(books, base, audience, batch, earlier));
  const { core, db, forge, internet } = host;
  const context = { core, db, forge, internet, history, window: audience, batch: batch.map(({ id }) => id) };
  const added = await host.read((books) => additionFor(books, "router")?.text);
  const part = added ? partOf(withAdditions(instructions, added), tools) : frontDesk;
  await askUntilDecided(host, part, context, window.messages);
  return window;
}

/** Appends what is said to `run`. */
export async function askUntilDecided<Context extends RouterContext>(
  host: TurnHost,
  { instructions, tools, specs, tokens }: Part<Context>,
  context: Context,
  run: Message[],
): Promise<void> {
  for (let request = 0; request < MAX_REQUESTS; request++) {
    const charge = host.model.worstCharge("router", tokens + estimateTokens(run));
    const reply = await host.withBudget(charge, async () => {
      const messages: Message[] = [{ role: "system", content: instructions }, ...run];
      const { reply, usage } = await host.model.complete({
        role: "router",
        messages,
        tools: specs,
        conversation: context.window,
      });
      const [results] = await Promise.all([
        runCalls(reply, tools, context),
        host.core("recordUsage", { spent: { calls: 1, ...usage } }),
      ]);
      run.push(reply, ...results);
      return reply;
    });
    const left = await host.read((books) =>
      books.find("triggers", "id", context.batch).filter(({ outcome }) => outcome === "pending" && !books.space.paused),
    );
    if (left.length === 0) return;
    const reminder = reply.tool_calls?.length ? "Still to decide:" : "That text reached nobody. Decide with a call:";
    run.push({ role: "user", content: [reminder, ...left.map(describeTrigger)].join("\n") });
  }
  throw new ModelError("rejected", "the model came to no decision on it");
}

const startsWork = (call: ToolCall): boolean => ["open_ticket", "attach", "schedule"].includes(call.function.name);

/** A reply beside a call that starts work would settle the Trigger first, or announce work that was refused. */
function runCalls<Context>(
  { tool_calls: calls = [] }: Reply,
  tools: Tools<Context>,
  context: Context,
): Promise<Message[]> {
  const started = calls.filter(startsWork).map((call) => argumentsOf(call)?.trigger);
  const resultOf = async (call: ToolCall, index: number): Promise<string> => {
    if (index >= MAX_CALLS) return "Not done: too many calls.";
    const trigger = argumentsOf(call)?.trigger;
    if (trigger && !startsWork(call) && started.includes(trigger)) return "Not done: one call for each Trigger.";
    return (await callTool(tools, call, context)).text;
  };
  // A schedule goes last: it can follow work that the same message asks for, but would settle the Trigger before it.
  const first = Promise.all(calls.map((call, index) => call.function.name !== "schedule" && resultOf(call, index)));
  const contentOf = async (call: ToolCall, index: number): Promise<string> => {
    const result = (await first)[index];
    return typeof result === "string" ? result : resultOf(call, index);
  };
  return Promise.all(
    calls.map(async (call, index) => ({ role: "tool", tool_call_id: call.id, content: await contentOf(call, index) })),
  );
}

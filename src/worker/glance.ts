/** A session as the Watchdog sees it. */
import { createHash } from "node:crypto";
import { spill } from "../agent/markup.ts";
import { textOf } from "../agent/providers/history.ts";
import type { Step, Story } from "../agent/steps.ts";
import type { Message, Reply } from "../agent/types.ts";
import type { Store } from "./store.ts";

const LATEST_ENTRIES = 80;
const OPENING_CHARS = 1500;
const WORDS_CHARS = 4000;
const PART_CHARS = 300;

const plain = ({ content }: Message): string => textOf(content as Parameters<typeof textOf>[0]);

function stepOf([first, ...rest]: Message[]): Step {
  const { content, tool_calls: calls = [] } = first as Reply;
  const did = calls.map(({ function: call }) => `${call.name} ${call.arguments}`).join("\n") || (content ?? "");
  const got = rest.map(plain).join("\n");
  // Job numbers and timings differ between runs that are otherwise the same.
  const digest = createHash("sha256").update(did).update(got.replace(/\d+/g, "")).digest("base64url");
  return { did: spill(did, PART_CHARS), got: spill(got, PART_CHARS), digest };
}

/** The Worker's latest steps or, while it waits for sub-agents, those of the one that has taken most. */
export function storyOf(worker: Store): Story {
  const [busiest] = worker.subAgents.sort((a, b) => b.state.steps - a.state.steps);
  const store = busiest && (worker.state.idle || worker.state.calls.length > 0) ? busiest : worker;
  const steps: Message[][] = [];
  for (const { message } of store.entries(Math.max(store.state.window.from, store.length - LATEST_ENTRIES))) {
    if (message.role === "assistant") steps.push([]);
    steps.at(-1)?.push(message);
  }
  return {
    opening: spill(store.entries(0, 1).map(({ message }) => plain(message))[0] ?? "", OPENING_CHARS),
    words: spill(worker.wordsBefore(worker.length).join("\n"), WORDS_CHARS),
    steps: steps.map(stepOf),
  };
}

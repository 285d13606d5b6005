/** The watched window. It is built afresh for each call from Rules and their Triggers alone, and has one tool. */
import * as z from "zod";
import { firstWords, spill, tag } from "../agent/markup.ts";
import { estimateTokens } from "../agent/tokens.ts";
import { callTool, specsOf, type Tools, toolFor } from "../agent/tools.ts";
import { type Message, ModelError } from "../agent/types.ts";
import { ServiceError } from "../channels/errors.ts";
import { verifyAccess } from "../channels/verify-access.ts";
import { sourceOfRepository } from "../core/audience.ts";
import type { Books } from "../core/books.ts";
import { occasionOf, rulesFor, wordsOf } from "../core/rules/filter.ts";
import { repositoryFor } from "../core/rules/grant.ts";
import type { Finding, Judgement } from "../core/rules/judge.ts";
import { allRules, inForce } from "../core/rules/terms.ts";
import type { Case, Docket } from "../core/rules/watch.ts";
import { LOCAL_REPOSITORY } from "../protocol/jobs.ts";
import type { TurnHost } from "./turn.ts";
import instructions from "./watching.txt";

const TRIGGER_CHARS = 1200;
const QUOTED_CHARS = 300;
const MAX_FINDINGS = 100;
const MAX_REQUESTS = 2;

const finding = z.object({
  trigger: z.string(),
  rule: z.string(),
  quote: z.string().max(TRIGGER_CHARS),
  action: z.enum(["work", "reply"]),
  text: z.string().trim().min(1).max(2000),
});

type Decide = (findings: Finding[]) => Promise<void>;

const tools: Tools<Decide> = {
  judge: toolFor<Decide>()(
    "Give all verdicts.",
    { verdicts: z.array(finding).max(MAX_FINDINGS) },
    ({ verdicts }, decide) => decide(verdicts).then(() => "ok"),
  ),
};
const specs = specsOf(tools);

function describe({ trigger, rules }: Case): string[] {
  const { id, from, threadId: thread, standing, detail } = trigger;
  const quoted = !detail.occasion && detail.quoted;
  const attributes = { id, from, standing, thread, kind: occasionOf(trigger), rules: rules.join(",") };
  return [
    ...(quoted ? [tag("quoted", { for: id }, firstWords(quoted.text, QUOTED_CHARS))] : []),
    tag("trigger", attributes, spill(wordsOf(trigger), TRIGGER_CHARS)),
  ];
}

/** Who reads a repository decides what a Mandate allows, so GitHub is asked about one that is new to the ledger. */
async function meetRepositories(
  { read, core, forge }: TurnHost,
  { cases }: Docket,
  findings: Finding[],
): Promise<void> {
  const unknown = (books: Books) =>
    findings.flatMap(({ action, rule: ruleId, trigger: triggerId }) => {
      const rule = allRules(books).find(({ id }) => id === ruleId);
      const trigger = cases.find(({ trigger }) => trigger.id === triggerId)?.trigger;
      const repository = action === "work" && rule && trigger && repositoryFor(books, rule, trigger);
      const isNew =
        repository && repository !== LOCAL_REPOSITORY && !books.get("sources", sourceOfRepository(repository));
      return isNew ? [{ repository, personId: rule.personId, accounts: [] }] : [];
    });
  for (const question of await read(unknown)) {
    await verifyAccess(core, forge, question).catch((error) => {
      if (!(error instanceof ServiceError)) throw error;
    });
  }
}

/** Ends the wait of the docket's Triggers with no verdict. */
export async function dismiss({ core, read }: TurnHost, docket: Docket, unjudged: string): Promise<void> {
  await core("judge", { ...(await read((books) => brief(books, docket))).judgement, unjudged });
}

function brief(
  books: Books,
  { window, isTrial, cases: all }: Docket,
): { judgement: Judgement; messages: Message[]; isMoot: boolean } {
  // A Rule may have been switched off or narrowed while its Triggers gathered.
  const stillFor = ({ trigger, rules }: Case): string[] =>
    isTrial ? rules : rulesFor(books, trigger).flatMap(({ id }) => (rules.includes(id) ? id : []));
  const cases = all.map((each) => ({ ...each, rules: stillFor(each) })).filter(({ rules }) => rules.length > 0);
  const rules = allRules(books).filter(({ id }) => cases.some(({ rules }) => rules.includes(id)));
  const versions = Object.fromEntries(rules.map((rule) => [rule.id, inForce(rule).version]));
  // The Rules come first and seldom change, so that providers' caches hit.
  const guides = rules.map(({ id, text }) => tag("guide", { rule: id }, text));
  return {
    judgement: { window, isTrial, triggers: all.map(({ trigger }) => trigger.id), versions, findings: [] },
    isMoot: cases.length === 0,
    messages: [
      { role: "system", content: [instructions, ...guides].join("\n") },
      { role: "user", content: cases.flatMap(describe).join("\n") },
    ],
  };
}

export async function judgeDocket(host: TurnHost, docket: Docket, signal: AbortSignal): Promise<void> {
  const { core, model } = host;
  const { judgement, messages, isMoot } = await host.read((books) => brief(books, docket));
  if (isMoot) return dismiss(host, docket, "its Rules were switched off");
  for (let request = 1; request <= MAX_REQUESTS; request++) {
    const charge = model.worstCharge("router", estimateTokens([messages, specs]));
    const reply = await host.withBudget(charge, async () => {
      const conversation = `rules ${docket.window}`;
      const { reply, usage } = await model.complete({ role: "router", messages, tools: specs, conversation, signal });
      await core("recordUsage", { spent: { calls: 1, ...usage }, byRule: true });
      return reply;
    });
    const [call] = reply.tool_calls ?? [];
    const decide: Decide = async (findings) => {
      await meetRepositories(host, docket, findings);
      await core("judge", { ...judgement, findings, mayRetry: request < MAX_REQUESTS });
    };
    const isSingle = call && reply.tool_calls?.length === 1;
    const { ok, text } = isSingle
      ? await callTool(tools, call, decide)
      : { ok: false, text: "Call judge exactly once." };
    if (ok || (await host.read(({ space }) => space.paused))) return;
    const results = reply.tool_calls?.map(({ id }): Message => ({ role: "tool", tool_call_id: id, content: text }));
    messages.push(reply, ...(results?.length ? results : [{ role: "user", content: text } as const]));
  }
  throw new ModelError("rejected", "the model came to no verdict on it");
}

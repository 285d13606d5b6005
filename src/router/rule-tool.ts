/** The Router's way to an admin's Rules. Its manual comes as a result, so that other requests do not pay for it. */
import * as z from "zod";
import { toolFor } from "../agent/tools.ts";
import { refuse } from "../core/books.ts";
import { termsShape } from "../core/rules/terms.ts";
import { tryOnPast } from "../ledger/rules.ts";
import { decision, type RouterContext } from "./context.ts";

const MANUAL = `Call again with \`terms\`, a JSON object of only what is to be set, and with \`rule\` to change that one. Code then answers the sender.
text: what to look for and what to do, in the admin's words
sources: a list such as ["slack:C1", "github:acme/app", "github:acme/*"]; this conversation by default
on: any of "message", "issue" (opened), "pull" (opened), "red" (a failed check on the default branch)
words: a list, of which a message must hold one; none by default
strangers: true if it also reads people outside the team
repository: owner/name, where its work goes
dailyCap: how often it may act in a day
mode: "off", "dry-run" (records only), "quiet" (delivers only proven fixes) or "live". A new Rule is a dry run
try: true to try it on past messages now`;

const asked = termsShape.partial().extend({ try: z.boolean().optional() }).strict();

function parse(terms: unknown): z.infer<typeof asked> {
  try {
    return asked.parse(typeof terms === "string" ? JSON.parse(terms) : terms);
  } catch (error) {
    return refuse(`${error instanceof z.ZodError ? z.prettifyError(error) : "`terms` is not JSON."}\n${MANUAL}`);
  }
}

export const ruleTool = toolFor<RouterContext>()(
  "Write, change or switch off a Rule: an admin's standing instruction for whenever something is said or happens. Omit terms to list them and learn how.",
  { trigger: z.string(), rule: z.string().optional(), terms: z.unknown().optional().meta({ type: "string" }) },
  async (args, context) => {
    const { core, db } = context;
    const deciding = decision(args.trigger, context);
    if (!args.terms) return `${await core("rulesHere", deciding)}\n\n${MANUAL}`;
    const { try: tries, ...terms } = parse(args.terms);
    const rule = await core("ruleAsAsked", { ...deciding, rule: args.rule || undefined, terms });
    if (tries) await tryOnPast(db, core, rule);
    return "ok";
  },
);

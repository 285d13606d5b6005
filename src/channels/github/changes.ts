/** Webhooks about commits, checks and the end of a pull request. */
import * as z from "zod";
import type { Incoming } from "../../core/incoming.ts";
import { type Context, type Reader, subjectOf } from "./messages.ts";
import * as shapes from "./shapes.ts";

export const FAILED = new Set(["failure", "timed_out", "startup_failure", "error"]);

const branch = z.string().nullish();
const run = z.object({
  id: z.int(),
  head_sha: z.string(),
  conclusion: z.string().nullish(),
  html_url: z.string().optional(),
});

const onCommit = ({ repository }: Context, commit: string, name?: string | null): Partial<Incoming> => ({
  thread: `github:${repository}@${name ?? commit}`,
  commit,
  ...(name && { branch: name }),
});

function checked(
  context: Context,
  label: string,
  check: z.infer<typeof run>,
  name?: string | null,
): ReturnType<Reader> {
  if (!FAILED.has(check.conclusion ?? "")) return "a check that did not fail";
  const text = `${label} failed on ${check.head_sha}.`;
  const isRed = name && name === shapes.repository.parse(context.payload.repository).default_branch;
  return {
    ...onCommit(context, check.head_sha, name),
    kind: "ci",
    text,
    url: check.html_url,
    ...(isRed && { occasion: "red" }),
  };
}

export const checkRun: Reader = (context) => {
  const shape = run.extend({ name: z.string(), check_suite: z.object({ head_branch: branch }).nullish() });
  const check = z.object({ check_run: shape }).parse(context.payload).check_run;
  return checked(context, check.name, check, check.check_suite?.head_branch);
};

export const checkSuite: Reader = (context) => {
  const suite = z.object({ check_suite: run.extend({ head_branch: branch }) }).parse(context.payload).check_suite;
  return checked(context, "A check suite", suite, suite.head_branch);
};

export const workflowRun: Reader = (context) => {
  const shape = run.extend({
    name: branch,
    head_branch: branch,
    head_repository: z.object({ full_name: z.string() }).nullish(),
  });
  const workflow = z.object({ workflow_run: shape }).parse(context.payload).workflow_run;
  const isOurs = workflow.head_repository?.full_name.toLowerCase() === context.repository;
  return checked(context, workflow.name || "A workflow", workflow, isOurs ? workflow.head_branch : undefined);
};

export const status: Reader = (context) => {
  const branches = z.array(z.object({ name: z.string(), commit: z.object({ sha: z.string().nullish() }) })).default([]);
  const shape = z.object({ id: z.int(), sha: z.string(), state: z.string(), context: z.string(), branches });
  const { id, sha, state, context: label, branches: holders } = shape.parse(context.payload);
  const heads = holders.filter(({ commit }) => commit.sha === sha);
  return checked(
    context,
    label,
    { id, head_sha: sha, conclusion: state },
    heads.length === 1 ? heads[0]?.name : undefined,
  );
};

export const pushed: Reader = (context) => {
  const { ref, after } = z.object({ ref: z.string(), after: z.string() }).parse(context.payload);
  const name = /^refs\/heads\/(.+)/.exec(ref)?.[1];
  if (!name) return "a push to no branch";
  if (/^0+$/.test(after)) return "a branch was deleted";
  return { ...onCommit(context, after, name), kind: "pushed", text: `Pushed ${after} to ${name}.` };
};

const pullOf = ({ payload }: Context): shapes.PullData =>
  z.object({ pull_request: shapes.pull }).parse(payload).pull_request;

export const synchronized: Reader = (context) => {
  const { sha, ref } = pullOf(context).head;
  return { ...subjectOf(context).fields, kind: "pushed", commit: sha, text: `Pushed ${sha} to ${ref}.` };
};

export const closed: Reader = (context) => {
  const { merged, closed_at, number } = pullOf(context);
  const { fields } = subjectOf(context);
  const kind = merged ? "merged" : "closed";
  return { ...fields, kind, key: `${fields.thread}:${kind}:${closed_at}`, text: `#${number} was ${kind}.` };
};

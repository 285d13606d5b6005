/** Before work that nobody asked for is pushed: the proof, from jobs that code starts, and a member's approval. */
import { refuse } from "../core/books.ts";
import { MAX_QUIET_LINES } from "../core/rules/pushes.ts";
import { type JobResult, LOCAL_REPOSITORY } from "../protocol/jobs.ts";
import type { CallContext } from "./context.ts";
import { endingOf, jobResult } from "./jobs.ts";

const TEST_PATH =
  /(^|\/)(tests?|specs?|__tests__|testdata|fixtures)\/|(^|[/._-])(tests?|spec)[._-][^/]*$|[a-z](Tests?|Spec)\.\w+$/;
/** Beyond the jobs that code started for earlier tries. */
const RUNS_LOOKED_AT = 20;
const SHOWN_OUTPUT_CHARS = 2000;

const noProof = (why: string): never => refuse(`Nothing was delivered: ${why} Mend that, or decline.`);

/** Resolves to the Worker's last command, once that has failed without the fix and passed with it. */
function prove(
  context: CallContext,
  repository: string,
  { files = [], lines = Infinity }: Partial<JobResult["change"]> = {},
): string {
  if (lines > MAX_QUIET_LINES) noProof(`the change has ${lines} lines, and may have ${MAX_QUIET_LINES}.`);
  // The tests stay in place for both runs, or a test that merely did not exist before would count as failing.
  const fix = files.filter((path) => !TEST_PATH.test(path));
  if (fix.length === 0) noProof("only tests are changed.");
  const { store } = context;
  if (store.openJobs.some(({ detached, result }) => detached && !result)) noProof("a job is still running.");
  const last = store.latestJobs(["run"], RUNS_LOOKED_AT).find(({ key }) => key.endsWith("/"))?.operation;
  if (last?.op !== "run") return noProof("you have run no test.");
  const before = jobResult(context, { ...last, without: { repository, files: fix } }, "before");
  if (before.status !== "failed" || !before.exitCode)
    noProof(`your last command does not fail without your fix (${endingOf(before)}), so it shows no fault.`);
  const after = jobResult(context, { ...last, without: { repository, files: [] } }, "after");
  if (after.status !== "ok")
    noProof(`your last command does not pass (${endingOf(after)}).\n${after.output.slice(-SHOWN_OUTPUT_CHARS)}\n`);
  return last.command;
}

/** Resolves to the commit that may be pushed, or to undefined when there is no change. */
export async function clear(context: CallContext, repository: string, message: string): Promise<string | undefined> {
  const { store, core, step } = context;
  const { status, output: diff, commit, change } = jobResult(context, { op: "commit", repository, message }, "commit");
  if (status !== "ok") refuse(`The commit failed.\n${diff}`);
  if (!commit) return undefined;
  const { mandate, work } = store.briefing.ticket;
  const needsProof = mandate.quiet && work[repository]?.proof?.commit !== commit;
  const provenBy = needsProof ? prove(context, repository, change) : undefined;
  if (!(await core("propose", { ...step, repository, commit, diff, provenBy }))) {
    store.set({ idle: true });
    refuse("A member must first approve this commit. You are woken when one has.");
  }
  // A delivery on the machine passes no edge that would ask.
  if (repository === LOCAL_REPOSITORY) await core("pushing", { ...step, repository, commit });
  return commit;
}

/** A Ticket's change as a whole: showing it for approval, and running a test with and without it. */
import { MAX_CHANGED_FILES } from "../../../src/protocol/limits.ts";
import { cloneOf, commitAll, git } from "./clones.ts";
import { type Outcome, ok } from "./place.ts";

/** Plumbing, so that nothing a command put in the clone's configuration can hide a part of the change. */
const DIFF = ["--no-replace-objects", "diff-tree", "-r", "--text", "--no-renames", "--ignore-submodules=none"];

/** Where the work left the default branch. The mirror has the last word, as no command can write to it. */
async function baseOf(repository: string): Promise<string> {
  const { folder, mirror } = cloneOf(repository);
  const inMirror = (...args: string[]): Promise<string> => git(folder, `--git-dir=${mirror}`, ...args);
  const base = await git(folder, "merge-base", "HEAD", await inMirror("rev-parse", "HEAD"));
  await inMirror("merge-base", "--is-ancestor", base, "HEAD");
  return base;
}

export async function commitChange(repository: string, message: string): Promise<Outcome> {
  const commit = await commitAll(repository, message);
  if (!commit) return ok();
  const [{ folder }, base] = [cloneOf(repository), await baseOf(repository)];
  const diff = await git(folder, ...DIFF, "--patch", base, commit);
  const files = (await git(folder, ...DIFF, "--name-only", "-z", base, commit)).split("\0").filter(Boolean);
  if (files.length > MAX_CHANGED_FILES) throw new Error(`More than ${MAX_CHANGED_FILES} files are changed.`);
  const lines = diff.match(/^(?!--- ["a/]|\+\+\+ ["b/])[+-]/gm)?.length ?? 0;
  return { ...ok(diff), commit, change: { files, lines } };
}

export async function runWithout(
  { repository, files }: { repository: string; files: string[] },
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const { folder } = cloneOf(repository);
  const [head, base] = [await git(folder, "rev-parse", "HEAD"), await baseOf(repository)];
  try {
    if (files.length > 0)
      await git(folder, "--literal-pathspecs", "restore", `--source=${base}`, "--staged", "--worktree", "--", ...files);
    return await run();
  } finally {
    await git(folder, "reset", "-q", "--hard", head);
    await git(folder, "clean", "-qfd");
  }
}

/** Git inside the sandbox: making a clone, and getting its work out. */
import { execFile } from "node:child_process";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { LOCAL_REPOSITORY, MAX_DIFF_CHARS } from "../../../src/protocol/limits.ts";
import { borrow } from "../borrow.ts";
import { environment } from "./commands.ts";
import { BUNDLE, type Clone } from "./orders.ts";
import { BOX, type Outcome, ok, WORK } from "./place.ts";

const MAX_GIT_OUTPUT_BYTES = 64 * 1024 * 1024;
const MAX_LISTED = 50;
const BASE = "refs/remotes/origin/HEAD";
const REFS = ["+refs/heads/*:refs/remotes/origin/*", `+HEAD:${BASE}`];

const clones = new Map<string, Clone & { folder: string; requester: string }>();

const exec = (cwd: string, program: string, args: string[]): Promise<string> =>
  promisify(execFile)(program, args, { cwd, env: environment, maxBuffer: MAX_GIT_OUTPUT_BYTES }).then(
    ({ stdout }) => stdout.trimEnd(),
    (error) => Promise.reject(new Error(`${error.stdout}${error.stderr}`.slice(-8000) || error.message)),
  );
export const git = (folder: string, ...args: string[]): Promise<string> => exec(folder, "git", args);
const commitOf = (folder: string, ref: string): Promise<string> =>
  git(folder, "rev-parse", "-q", "--verify", ref).catch(() => "");

export function cloneOf(repository: string): Clone & { folder: string; requester: string } {
  const clone = clones.get(repository);
  if (!clone) throw new Error(`${repository} is not in this workspace.`);
  return clone;
}

/** Built aside and then moved into place, so a clone that exists is whole. Its objects are the mirror's. */
async function create({ mirror, origin, seed, branch, start }: Clone, folder: string): Promise<void> {
  const partial = join(BOX, "partial");
  rmSync(partial, { recursive: true, force: true });
  await git(BOX, "init", "-q", partial);
  const owners = join(seed, "repository");
  const isSeeded = existsSync(owners);
  borrow(join(partial, ".git"), isSeeded ? owners : mirror);
  const remote = [`url = ${JSON.stringify(origin)}`, ...REFS.map((refs) => `fetch = ${refs}`)];
  appendFileSync(
    join(partial, ".git/config"),
    `[remote "origin"]\n${remote.join("\n")}\n[frontdesk]\nbranch = ${JSON.stringify(branch)}\n`,
  );
  await git(partial, "fetch", "-q", "--tags", "--update-shallow", mirror, ...REFS);
  const pushed = await commitOf(partial, `refs/remotes/origin/${branch}`);
  const fromOwner = !pushed && isSeeded;
  if (fromOwner) await git(partial, "fetch", "-q", "--update-shallow", owners, "checkout");
  else if (!pushed && start) await git(partial, "fetch", "-q", "origin", `${start}:refs/frontdesk/start`);
  await git(
    partial,
    "checkout",
    "-q",
    "--no-track",
    "-B",
    branch,
    pushed || (fromOwner || start ? "FETCH_HEAD" : BASE),
  );
  if (fromOwner) await git(partial, "apply", "--allow-empty", "--whitespace=nowarn", join(seed, "changes.patch"));
  mkdirSync(dirname(folder), { recursive: true });
  renameSync(partial, folder);
}

/** The owner's ignored files, which stay out of commits whatever the repository ignores. */
function takeFiles(files: string, folder: string): void {
  for (const entry of existsSync(files) ? readdirSync(files, { recursive: true, withFileTypes: true }) : []) {
    const name = join(entry.parentPath, entry.name).slice(files.length);
    if (!entry.isFile() || existsSync(join(folder, name))) continue;
    cpSync(join(files, name), join(folder, name));
    appendFileSync(join(folder, ".git/info/exclude"), `${name}\n`);
  }
}

/** A Ticket that resumes after its pull request is over gets a new branch, from today's base. */
async function follow({ branch }: Clone, folder: string): Promise<void> {
  if ((await git(folder, "config", "frontdesk.branch").catch(() => branch)) === branch) return;
  await git(folder, "fetch", "-q", "origin");
  await git(folder, "checkout", "-q", "--no-track", "-B", branch, BASE).catch(() =>
    git(folder, "checkout", "-q", "-B", branch),
  );
  await git(folder, "config", "frontdesk.branch", branch);
}

/** Resolves to its folder. */
export async function ensureClone(clone: Clone, requester: string, isOneOfSeveral: boolean): Promise<string> {
  const folder = join(WORK, isOneOfSeveral ? clone.repository : (clone.repository.split("/").pop() as string));
  await (existsSync(folder) ? follow : create)(clone, folder);
  takeFiles(join(clone.seed, "files"), folder);
  clones.set(clone.repository, { ...clone, folder, requester });
  return folder;
}

export const fetchOrigin = (repository: string): Promise<Outcome> =>
  git(cloneOf(repository).folder, "fetch", "-q", "origin").then(ok);

export async function unpublished(repository: string, ...refs: string[]): Promise<Outcome> {
  const { folder, start } = cloneOf(repository);
  const published = start && (await commitOf(folder, "refs/frontdesk/start")) ? ["refs/frontdesk/start"] : [];
  const lists = await Promise.all([
    git(folder, "log", "--oneline", `-${MAX_LISTED}`, "HEAD", ...refs, "--not", "--remotes", ...published, "--"),
    git(folder, "status", "--porcelain"),
  ]);
  return ok(lists.flatMap((list) => list.split("\n").filter(Boolean).slice(0, MAX_LISTED)).join("\n"));
}

/** Also what is only in a tag, a stash, another branch or another work tree. */
async function onlyHere({ repository, folder, mirror }: Clone & { folder: string }): Promise<string> {
  const origins = (await git(mirror, "for-each-ref", "--format=%(refname)", "refs/tags")).split("\n");
  const tags = (await git(folder, "for-each-ref", "--format=%(refname)", "refs/tags")).split("\n");
  const { output } = await unpublished(
    repository,
    "--exclude=refs/tags/*",
    "--all",
    ...tags.filter((tag) => tag && !origins.includes(tag)),
  );
  const [, ...others] = (await git(folder, "worktree", "list", "--porcelain")).match(/(?<=^worktree ).*/gm) ?? [];
  return [
    output,
    ...(await Promise.all(others.filter(existsSync).map((tree) => git(tree, "status", "--porcelain")))),
  ].join("");
}

export async function spare(): Promise<Outcome> {
  const lists = await Promise.all([...clones.values()].map(onlyHere));
  const strays = readdirSync(WORK).filter(
    (name) => ![...clones.values()].some(({ folder }) => `${folder}/`.startsWith(`${join(WORK, name)}/`)),
  );
  const found = [...lists, ...strays].join("");
  // Some package caches are read-only, and could not be deleted.
  if (!found) await exec(BOX, "chmod", ["-R", "u+w", "."]);
  return ok(found);
}

/** Resolves to HEAD, or to nothing if the Ticket has no commit of its own. */
export async function commitAll(repository: string, message: string): Promise<string> {
  const { folder, requester } = cloneOf(repository);
  const conflicted = (await git(folder, "diff", "--name-only", "-z", "--diff-filter=U")).split("\0").filter(Boolean);
  const marked =
    conflicted.length > 0 && (await git(folder, "grep", "-l", "^<<<<<<< ", "--", ...conflicted).catch(() => ""));
  if (marked) throw new Error(`These files still have conflict markers:\n${marked}`);
  await git(folder, "add", "--all");
  if ((await git(folder, "diff", "--cached", "--name-only")) || (await commitOf(folder, "MERGE_HEAD"))) {
    await git(folder, "commit", "-q", "-m", message, "-m", `Requested-by: ${requester.replace(/\s+/g, " ")}`);
  }
  return git(folder, "rev-list", "-1", "HEAD", "--not", BASE, "--");
}

export async function push(repository: string, message: string, cleared?: string): Promise<Outcome> {
  const { folder, branch } = cloneOf(repository);
  const commit = await (cleared ? commitOf(folder, "HEAD") : commitAll(repository, message));
  if (cleared && commit !== cleared) throw new Error(`HEAD is no longer ${cleared}.`);
  if (!commit) return ok();
  const diff = git(folder, "diff", "--no-color", "--no-ext-diff", `${BASE}...HEAD`, "--").catch(() => "");
  if (repository === LOCAL_REPOSITORY)
    await git(folder, "bundle", "create", "-q", join(BOX, BUNDLE), "HEAD", "--not", BASE);
  // The edge reads the commits at the start of the pack, so none may be a delta.
  else await git(folder, "-c", "pack.window=0", "push", "-q", "origin", `HEAD:refs/heads/${branch}`);
  return { ...ok(), commit, diff: (await diff).slice(0, MAX_DIFF_CHARS) };
}

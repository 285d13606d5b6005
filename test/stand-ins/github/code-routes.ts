/** A repository, its files, commits and checks. */
import { found, refuse } from "./refusal.ts";
import { loginOf } from "./site.ts";
import * as views from "./views.ts";

const MAX_CONTENT_BYTES = 1024 * 1024;

function permission({ repo }, login) {
  const writes = repo.writers.some((account) => loginOf(account).toLowerCase() === login.toLowerCase());
  return { json: { permission: writes ? "write" : "read", user: views.user(login) } };
}

function contents({ repo: { git }, query }, path) {
  const object = `${found(git.resolve(query.ref ?? "main"))}:${path}`;
  if (found(git.attempt("cat-file", "-t", object)) === "tree") {
    const names = git.run(["ls-tree", "-z", "--name-only", object]).split("\0");
    return { json: names.filter(Boolean).map((name) => ({ name })) };
  }
  const bytes = git.bytes(["cat-file", "blob", object]);
  if (bytes.length > MAX_CONTENT_BYTES) return { json: { type: "file", encoding: "none", content: "" } };
  return { json: { type: "file", encoding: "base64", content: bytes.toString("base64").replace(/.{1,60}/g, "$&\n") } };
}

function tree({ repo: { git }, query }, ref) {
  const depth = query.recursive ? ["-r", "-t"] : [];
  const entries = git.run(["ls-tree", "-z", ...depth, found(git.resolve(ref))]).matchAll(/\d+ (\w+) \w+\t([^\0]+)/g);
  return { json: { tree: [...entries].map(([, type, path]) => ({ path, type })), truncated: false } };
}

function compare({ repo: { git } }, ...refs) {
  const [base, head] = refs.map((ref) => found(git.resolve(ref)));
  if (base === head) return { json: { status: "identical" } };
  if (git.isAncestor(base, head)) return { json: { status: "ahead" } };
  return { json: { status: git.isAncestor(head, base) ? "behind" : "diverged" } };
}

const commitOf = (repo, ref) => repo.git.resolve(ref) ?? refuse(422, `No commit found for SHA: ${ref}`);

function checkRuns({ repo }, ref) {
  const commit = commitOf(repo, ref);
  const list = repo.checks.map(({ run }) => run).filter(({ head_sha }) => head_sha === commit);
  return { list, wrap: (check_runs) => ({ total_count: list.length, check_runs }) };
}

function status({ repo }, ref) {
  const commit = commitOf(repo, ref);
  return { list: repo.statuses.filter(({ sha }) => sha === commit), wrap: (statuses) => ({ sha: commit, statuses }) };
}

function jobLog({ repo, actions }, id) {
  const { log } = found(repo.checks.find(({ run }) => run.id === Number(id)));
  return { status: 302, headers: { location: actions.logLink(log) } };
}

function dispatch({ repo, actions, body }, workflow) {
  actions.dispatch(repo, workflow, body);
  return { status: 204 };
}

export const CODE_ROUTES = [
  ["GET ", "metadata", ({ repo }) => ({ json: views.repository(repo) })],
  ["GET /collaborators/([^/]+)/permission", "metadata", permission],
  ["GET /contents/?(.*)", "contents", contents],
  ["GET /git/trees/(.+)", "contents", tree],
  ["GET /compare/(.+)\\.\\.\\.(.+)", "contents", compare],
  ["GET /commits/(.+)/check-runs", "checks", checkRuns],
  ["GET /commits/(.+)/status", "statuses", status],
  ["GET /actions/jobs/(\\d+)/logs", "actions", jobLog],
  ["POST /actions/workflows/([^/]+)/dispatches", "actions", dispatch],
];

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";

export const ZERO = "0".repeat(40);

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

const PRE_RECEIVE = `#!/bin/sh
[ -n "$GUARD_WORKFLOWS" ] || exit 0
while read old new ref; do
  [ "$new" = ${ZERO} ] && continue
  if [ -n "$(git rev-list "$new" --not --all -- .github/workflows)" ]; then
    echo 'refusing to allow a GitHub App to create or update workflow without \`workflows\` permission' >&2
    exit 1
  fi
done
`;

/** A bare repository. */
export class Git {
  constructor(path) {
    this.path = path;
    rmSync(path, { recursive: true, force: true });
    mkdirSync(join(path, "hooks"), { recursive: true });
    this.run(["init", "-q", "--bare", "--template=", "-b", "main"]);
    writeFileSync(join(path, "hooks/pre-receive"), PRE_RECEIVE, { mode: 0o755 });
    const config = "[receive]\nhideRefs = refs/pull\n[uploadpack]\nallowFilter\nallowAnySHA1InWant\n[gc]\nauto = 0\n";
    writeFileSync(join(path, "config"), config, { flag: "a" });
  }

  bytes(args, input) {
    const env = { ...ENV, GIT_DIR: this.path };
    return execFileSync("git", args, { env, input, stdio: "pipe", maxBuffer: Infinity });
  }

  run(args, input) {
    return this.bytes(args, input).toString().trim();
  }

  /** Undefined when git fails. */
  attempt(...args) {
    try {
      return this.run(args);
    } catch {
      return undefined;
    }
  }

  resolve(ref) {
    return this.attempt("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`);
  }

  heads() {
    const lines = this.run(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]);
    return new Map(lines.match(/.+/g)?.map((line) => line.split(" ")));
  }

  isAncestor(ancestor, commit) {
    return this.attempt("merge-base", "--is-ancestor", ancestor, commit) !== undefined;
  }

  /** The merged tree, or undefined on a conflict. */
  mergeTree(ours, theirs) {
    return this.attempt("merge-tree", "--write-tree", ours, theirs);
  }

  commit(parent, files, message) {
    const entries = Object.entries(files).map(([path, text]) =>
      text === null ? `0 ${ZERO}\t${path}\n` : `100644 ${this.run(["hash-object", "-w", "--stdin"], text)}\t${path}\n`,
    );
    this.run(["read-tree", parent ?? "--empty"]);
    this.run(["update-index", "--index-info"], entries.join(""));
    return this.run(["commit-tree", this.run(["write-tree"]), "-m", message, ...(parent ? ["-p", parent] : [])]);
  }

  /** Answers one request of the smart HTTP protocol. */
  async serve({ method, headers }, path, query, body, { mayChangeWorkflows }) {
    const env = {
      ...ENV,
      GIT_PROJECT_ROOT: this.path,
      GIT_HTTP_EXPORT_ALL: "1",
      GUARD_WORKFLOWS: mayChangeWorkflows ? "" : "1",
      REMOTE_USER: "app",
      REQUEST_METHOD: method,
      PATH_INFO: `/${path}`,
      QUERY_STRING: query,
      CONTENT_TYPE: headers["content-type"],
      CONTENT_LENGTH: body.length,
      HTTP_CONTENT_ENCODING: headers["content-encoding"],
      HTTP_GIT_PROTOCOL: headers["git-protocol"],
    };
    const child = spawn("git", ["http-backend"], { env, stdio: ["pipe", "pipe", "ignore"] });
    // Git may refuse a request before it has read the body.
    child.stdin.on("error", () => {}).end(body);
    const output = await buffer(child.stdout);
    const end = output.indexOf("\r\n\r\n");
    const lines = output.subarray(0, end).toString().split("\r\n");
    const { Status = "200", ...rest } = Object.fromEntries(lines.map((line) => line.split(": ")));
    return { status: Number.parseInt(Status, 10), headers: rest, body: output.subarray(end + 4) };
  }
}

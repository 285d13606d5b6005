/** One bare copy of each repository, which its workspaces borrow objects from and cannot write. */
import { mkdirSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { borrow } from "./borrow.ts";
import { type GitConfig, git } from "./git.ts";

const FETCH_ATTEMPTS = 5;
/** What a short break of the link looks like. A refusal is final. */
const PASSING = /connect|resolve host|timed out|hung up|early EOF|reset|Empty reply|error: 5\d\d/i;
const BASE = "refs/frontdesk/base";

const turns = new Map<string, Promise<unknown>>();

/** Makes the mirror hold the origin's branches and tags, with the origin's HEAD as its own. */
export function refreshMirror(mirror: string, origin: string, config: GitConfig = {}): Promise<void> {
  const turn = Promise.allSettled([turns.get(mirror)]).then(async () => {
    await initBare(mirror);
    const refs = ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", `+HEAD:${BASE}`];
    for (let attempt = 1; ; attempt++) {
      const error = await git(
        mirror,
        ["fetch", "-q", "--prune", "--update-shallow", "--update-head-ok", origin, ...refs],
        config,
      ).then(
        () => {},
        (e: Error) => e,
      );
      if (!error) break;
      if (attempt === FETCH_ATTEMPTS || !PASSING.test(error.message)) throw error;
      await sleep(250 * 2 ** attempt);
    }
    await git(mirror, ["update-ref", "--no-deref", "HEAD", BASE]);
  });
  turns.set(mirror, turn);
  return turn;
}

/** With `lender`, it borrows that repository's objects. */
export async function initBare(path: string, lender?: string): Promise<void> {
  mkdirSync(path, { recursive: true });
  await git(path, ["init", "-q", "--bare", "--template="]);
  if (lender) borrow(path, lender);
}

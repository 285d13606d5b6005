import type { Buffer } from "node:buffer";
import { ServiceError } from "../../channels/errors.ts";
import { isFastForward } from "./ancestry.ts";
import { type Command, NO_COMMIT, objectionTo, parsePush, rejection } from "./commands.ts";
import { parentsIn } from "./pack.ts";
import { peek } from "./peek.ts";
import { answer, refuse, relay, type Upstream } from "./upstream.ts";

/** Holds the commands and the commits. The rest of a push is streamed. */
const PEEKED_BYTES = 2 * 1024 * 1024;
const REQUEST_TYPE = "application/x-git-receive-pack-request";
const RESULT_TYPE = "application/x-git-receive-pack-result";
const NOT_FAST_FORWARD = "This push is not a provable fast-forward. Fetch the branch, merge it, and push again.";

export interface PushRules extends Upstream {
  /** Absent when nothing may be pushed. */
  branch?: string;
  /** Called once every other check has passed. Resolves to a reason to refuse, or undefined. */
  beforePush(commit: string): Promise<string | undefined>;
}

/** `from` is only the client's claim, but upstream moves the ref only if that is where it stands. */
async function vet(command: Command, packStart: Buffer, rules: PushRules): Promise<string | undefined> {
  const isAncestor = (ancestor: string, commit: string) => rules.forge.isAncestor(rules.repository, ancestor, commit);
  try {
    const isSafe = command.from === NO_COMMIT || (await isFastForward(command, parentsIn(packStart), isAncestor));
    return isSafe ? await rules.beforePush(command.to) : NOT_FAST_FORWARD;
  } catch (error) {
    if (error instanceof ServiceError) return error.message;
    throw error;
  }
}

export async function proxyPush(request: Request, rules: PushRules): Promise<Response> {
  const { start, body } = await peek(request, PEEKED_BYTES);
  // Git reads no answer until it has sent everything, and would report a broken connection instead.
  const afterDraining = (response: Response) => body.pipeTo(new WritableStream()).then(() => response);
  if (request.headers.has("content-encoding")) return afterDraining(refuse(415, "A push may not be encoded."));
  const push = parsePush(start);
  if (!push) return afterDraining(refuse(400, "The push's commands cannot be read."));
  const [command] = push.commands;
  // Either the probe before a large push, or a shallow clone with nothing to push.
  if (!command) return afterDraining(answer(null, RESULT_TYPE));
  const reason = objectionTo(push, rules.branch) ?? (await vet(command, start.subarray(push.packOffset), rules));
  if (reason !== undefined) {
    const report = rejection(push, reason);
    return afterDraining(report ? answer(report, RESULT_TYPE) : refuse(403, reason));
  }
  const headers = { "content-type": REQUEST_TYPE, accept: RESULT_TYPE };
  return relay(rules, "git-receive-pack", { method: "POST", headers, body, signal: request.signal }, "write");
}

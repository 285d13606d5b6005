/** Git's smart HTTP for an untrusted client: it may fetch anything in one repository, and advance one branch. */
import { proxyLfsBatch } from "./lfs.ts";
import { peek } from "./peek.ts";
import { type PushRules, proxyPush } from "./push.ts";
import { headersOf, refuse, relay, type Upstream } from "./upstream.ts";

/** The limit of git's own `http-backend`. */
const MAX_FETCH_REQUEST_BYTES = 10 * 1024 * 1024;

export interface GitProxy extends PushRules {
  /** What follows `.git/`, without the query. */
  path: string;
}

/** The request is held whole so that the forge can send it again with a new token. The pack is streamed. */
async function proxyFetch(request: Request, upstream: Upstream): Promise<Response> {
  const { start, isWhole, body } = await peek(request, MAX_FETCH_REQUEST_BYTES);
  await body.cancel();
  if (!isWhole) return refuse(413, "The fetch request is too large.");
  const headers = {
    ...headersOf(request, "git-protocol", "content-encoding"),
    "content-type": "application/x-git-upload-pack-request",
    accept: "application/x-git-upload-pack-result",
  };
  return relay(upstream, "git-upload-pack", { method: "POST", headers, body: start, signal: request.signal }, "read");
}

export async function proxyGit(request: Request, proxy: GitProxy): Promise<Response> {
  const advertise = (service: string, access: "read" | "write") => {
    const init = { headers: headersOf(request, "git-protocol"), signal: request.signal };
    return relay(proxy, `info/refs?service=${service}`, init, access);
  };
  switch (`${request.method} ${proxy.path}${new URL(request.url).search}`) {
    case "GET info/refs?service=git-upload-pack":
      return advertise("git-upload-pack", "read");
    case "GET info/refs?service=git-receive-pack":
      return advertise("git-receive-pack", "write");
    case "POST git-upload-pack":
      return proxyFetch(request, proxy);
    case "POST git-receive-pack":
      return proxyPush(request, proxy);
    case "POST info/lfs/objects/batch":
      return proxyLfsBatch(request, proxy);
    default:
      return refuse(403, "Only git's fetch and push, and Git LFS downloads, are served here.");
  }
}

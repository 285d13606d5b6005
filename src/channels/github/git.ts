import { ServiceError } from "../errors.ts";
import type { App } from "./app.ts";
import { failure } from "./failures.ts";

/** `pathAndQuery` is what follows `.git/`. A transfer may take minutes, so only `init.signal` limits it. */
export function git(
  app: App,
  repository: string,
  pathAndQuery: string,
  init: RequestInit,
  access: "read" | "write",
): Promise<Response> {
  let isSpent = false;
  return app.withToken(repository, access, async (token) => {
    if (isSpent) throw new ServiceError("later", "GitHub's token ran out in mid-push. Push again.");
    isSpent = init.body instanceof ReadableStream;
    const headers = new Headers(init.headers);
    headers.set("authorization", `Basic ${btoa(`x-access-token:${token}`)}`);
    headers.set("user-agent", "git/frontdesk");
    const options = { ...init, headers, redirect: "manual", duplex: "half" };
    const response = await fetch(`${app.serverUrl}/${repository}.git/${pathAndQuery}`, options).catch(
      ({ message }: Error) => {
        throw failure(message);
      },
    );
    if (response.status !== 401) return response;
    await response.body?.cancel();
    throw failure("the token was rejected", { status: 401, headers: {} });
  });
}

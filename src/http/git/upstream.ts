/** All that crosses between a machine and the forge. Headers cross only by name, so no credential does. */
import type { Forge } from "../../channels/forge.ts";

/** The failures that mean the same to the machine. A challenge or a redirect is meant for the token's holder. */
const PASSED_STATUSES = new Set([400, 403, 404, 413, 422, 429]);

export interface Upstream {
  forge: Pick<Forge, "git" | "isAncestor">;
  repository: string;
}

export const answer = (body: BodyInit | null, contentType: string, status = 200): Response =>
  new Response(body, { status, headers: { "content-type": contentType, "cache-control": "no-store" } });

/** Git shows a failure's body only when it is plain text. */
export const refuse = (status: number, reason: string): Response =>
  answer(`${reason}\n`, "text/plain; charset=utf-8", status);

export const headersOf = ({ headers }: Request, ...names: string[]): Record<string, string> =>
  Object.fromEntries([...headers].filter(([name]) => names.includes(name)));

export async function relay(
  { forge, repository }: Upstream,
  pathAndQuery: string,
  init: RequestInit,
  access: "read" | "write",
): Promise<Response> {
  const { status, headers, body } = await forge.git(repository, pathAndQuery, init, access);
  if (status === 200) return answer(body, headers.get("content-type") ?? "application/octet-stream");
  await body?.cancel();
  return refuse(PASSED_STATUSES.has(status) ? status : 502, `The host of ${repository} answered ${status}.`);
}

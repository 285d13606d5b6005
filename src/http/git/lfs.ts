/** Git LFS's batch API, for downloads. The objects themselves come from the signed addresses in the answer. */
import { z } from "zod";
import { peek } from "./peek.ts";
import { answer, relay, type Upstream } from "./upstream.ts";

const MAX_BATCH_BYTES = 1024 * 1024;
const LFS_TYPE = "application/vnd.git-lfs+json";

const Pointer = z.object({ oid: z.string(), size: z.int() });

const Download = z.object({
  operation: z.literal("download"),
  objects: z.array(Pointer),
  ref: z.object({ name: z.string().optional() }).nullish(),
  hash_algo: z.string().optional(),
});

/** An action's `header` is left out, because it may repeat the forge's token. */
const Action = z.object({ href: z.string(), expires_in: z.int().nullish(), expires_at: z.string().nullish() });

const Offer = z.object({
  transfer: z.string().optional(),
  hash_algo: z.string().optional(),
  objects: z.array(
    Pointer.extend({
      authenticated: z.boolean().optional(),
      actions: z.object({ download: Action.optional() }).nullish(),
      error: z.object({ code: z.int(), message: z.string() }).nullish(),
    }),
  ),
});

/** Written out afresh, so that the other side cannot read a repeated or unknown key differently. */
async function rewrite(message: Request | Response, schema: z.ZodType): Promise<string | undefined> {
  const { start, isWhole, body } = await peek(message, MAX_BATCH_BYTES);
  await body.cancel();
  try {
    return isWhole ? JSON.stringify(schema.parse(JSON.parse(start.toString()))) : undefined;
  } catch {
    return undefined;
  }
}

const failure = (status: number, message: string): Response => answer(JSON.stringify({ message }), LFS_TYPE, status);

export async function proxyLfsBatch(request: Request, upstream: Upstream): Promise<Response> {
  const body = await rewrite(request, Download);
  if (!body) return failure(403, "Git LFS objects may only be downloaded.");
  const init = {
    method: "POST",
    headers: { "content-type": LFS_TYPE, accept: LFS_TYPE },
    body,
    signal: request.signal,
  };
  const response = await relay(upstream, "info/lfs/objects/batch", init, "read");
  if (!response.ok) return failure(response.status, (await response.text()).trim());
  const offer = await rewrite(response, Offer);
  return offer ? answer(offer, LFS_TYPE) : failure(502, "The Git LFS server's answer cannot be read.");
}

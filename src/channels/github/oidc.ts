import { createRemoteJWKSet, type JWKSCacheInput, jwksCache, jwtVerify } from "jose";
import * as z from "zod";
import { CALL_TIMEOUT_MS } from "../channel.ts";

export interface ActionsRun {
  repository: string;
  /** `owner/name/.github/workflows/file.yml@refs/heads/main` */
  workflowRef: string;
  ref: string;
  runId: string;
  eventName: string;
}

const claims = z.object({
  repository: z.string(),
  workflow_ref: z.string(),
  ref: z.string(),
  run_id: z.string(),
  event_name: z.string(),
});

/** Each issuer's keys as plain values, which requests may share. */
const caches = new Map<string, JWKSCacheInput>();

/** Says which workflow run an OIDC token from GitHub Actions belongs to. Rejects any other token. */
export async function verifyActionsToken(token: string, audience: string, issuer: string): Promise<ActionsRun> {
  const cache = caches.get(issuer) ?? {};
  caches.set(issuer, cache);
  const keys = createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks`), {
    timeoutDuration: CALL_TIMEOUT_MS,
    [jwksCache]: cache,
  });
  const { payload } = await jwtVerify(token, keys, {
    issuer,
    audience,
    algorithms: ["RS256"],
    requiredClaims: ["exp"],
  });
  const { repository, workflow_ref, ref, run_id, event_name } = claims.parse(payload);
  return { repository, workflowRef: workflow_ref, ref, runId: run_id, eventName: event_name };
}

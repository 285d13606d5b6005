/** What every chat service's wire has in common. */
import type * as z from "zod";
import { CALL_TIMEOUT_MS } from "./channel.ts";
import { BadWebhook, ServiceError } from "./errors.ts";

/** A webhook's JSON in the expected shape, or `BadWebhook`. */
export function parseWebhook<T>(schema: z.ZodType<T>, body: string): T {
  try {
    return schema.parse(JSON.parse(body));
  } catch {
    throw new BadWebhook(400, "The body is not an event of this service.");
  }
}

/**
 * One call with a JSON answer, which is undefined for any other body. No answer and a 5xx throw as `unsure`; the caller
 * judges the rest. The address is in no error, because it can hold a token.
 */
export async function callJson(
  service: string,
  url: string,
  init: RequestInit,
): Promise<{ response: Response; body: unknown }> {
  const response = await fetch(url, { signal: AbortSignal.timeout(CALL_TIMEOUT_MS), ...init }).catch(() => {
    throw new ServiceError("unsure", `${service} did not answer.`);
  });
  const body = await response.json().catch(() => undefined);
  if (response.status >= 500) throw new ServiceError("unsure", `${service} answered ${response.status}.`);
  return { response, body };
}

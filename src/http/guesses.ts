/** Slows down whoever guesses the admin token. Each isolate counts for itself, so that it costs no round trip. */
import type { Context } from "hono";
import { type Edge, fail, sameSecret, sha256 } from "./context.ts";

export const MAX_GUESSES = 20;
const WINDOW_MINUTES = 10;
const MAX_ADDRESSES = 10_000;

const byAddress = new Map<string, { until: number; guesses: Set<string> }>();

/** Only different guesses count, so that a script with an old token locks nobody out. */
export function isAdminToken(c: Context<Edge>, typed: string): boolean {
  // One IPv6 subscriber has a whole /64.
  const address = (c.req.header("cf-connecting-ip") ?? "").split(":").slice(0, 4).join(":");
  const known = byAddress.get(address);
  const now = Date.now();
  const record =
    known && known.until > now ? known : { until: now + WINDOW_MINUTES * 60_000, guesses: new Set<string>() };
  if (record.guesses.size >= MAX_GUESSES) fail(429, `Too many wrong tokens. Try again in ${WINDOW_MINUTES} minutes.`);
  if (sameSecret(typed, c.var.app.settings.ADMIN_TOKEN)) return true;
  if (byAddress.size >= MAX_ADDRESSES) byAddress.delete(byAddress.keys().next().value as string);
  byAddress.set(address, record);
  record.guesses.add(sha256(typed));
  return false;
}

/** Slows down whoever guesses a token or a code. Each isolate counts for itself, so that it costs no round trip. */
import type { Context } from "hono";
import { sameSecret, sha256 } from "../hashes.ts";
import { type Edge, fail } from "./context.ts";

const MAX_GUESSES = 20;
const WINDOW_MINUTES = 10;
const MAX_ADDRESSES = 10_000;

const byAddress = new Map<string, { until: number; guesses: Set<string> }>();

/**
 * Counts a guess as wrong until the function that it returns is called, so that many at once are counted too. Only
 * different guesses count: a script with an old token locks nobody out.
 */
export function beginGuess(c: Context, guess: string): () => void {
  // One IPv6 subscriber has a whole /64.
  const address = (c.req.header("cf-connecting-ip") ?? "").split(":").slice(0, 4).join(":");
  const known = byAddress.get(address);
  const now = Date.now();
  const record =
    known && known.until > now ? known : { until: now + WINDOW_MINUTES * 60_000, guesses: new Set<string>() };
  if (record.guesses.size >= MAX_GUESSES)
    fail(429, `Too many failed sign-ins. Try again in ${WINDOW_MINUTES} minutes.`);
  if (byAddress.size >= MAX_ADDRESSES) byAddress.delete(byAddress.keys().next().value as string);
  const hash = sha256(guess);
  byAddress.set(address, record);
  record.guesses.add(hash);
  return () => {
    record.guesses.delete(hash);
    if (record.guesses.size === 0) byAddress.delete(address);
  };
}

export function isAdminToken(c: Context<Edge>, typed: string): boolean {
  const wasRight = beginGuess(c, typed);
  const isRight = sameSecret(typed, c.var.app.settings.ADMIN_TOKEN);
  if (isRight) wasRight();
  return isRight;
}

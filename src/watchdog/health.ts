import { type Env, routerOf, watchdogOf } from "../app.ts";
import { attempt } from "./context.ts";

/** The names of what is wrong: what does not answer now, and what the Watchdog's last round found. */
export async function deepHealth(env: Env): Promise<string[]> {
  const [ledger, router, watchdog] = await Promise.all([
    attempt(env.DB.prepare("SELECT version FROM head").first()),
    attempt(routerOf(env).pulse()),
    attempt(watchdogOf(env).status()),
  ]);
  const parts = { ledger, router, watchdog: watchdog && !watchdog.isLate };
  const down = Object.entries(parts).flatMap(([name, isWell]) => (isWell ? [] : name));
  return [...new Set([...down, ...(watchdog?.troubles ?? [])])];
}

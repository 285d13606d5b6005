import { setTimeout as sleep } from "node:timers/promises";

/** Resolves to the first truthy result of `check`. */
export async function until(check, { timeoutMs = Number(process.env.UNTIL_MS ?? 30_000), everyMs = 15 } = {}) {
  const failure = new Error(`Never came true: ${check}`);
  for (const end = Date.now() + timeoutMs; Date.now() < end; await sleep(everyMs)) {
    const result = await check();
    if (result) return result;
  }
  throw failure;
}

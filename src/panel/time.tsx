import type { JSX } from "preact";
import { ago } from "./format.ts";
import { store } from "./store.ts";

const TICK_MS = 30_000;

const ticks = store(0);
setInterval(() => document.hidden || ticks.set(ticks.get() + 1), TICK_MS);

export function Time({ at }: { at: number }): JSX.Element {
  ticks.use();
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {ago(at, Date.now())}
    </time>
  );
}

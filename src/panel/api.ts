/** Talking to the deployment, and staying up to date with it. */
import { useEffect, useRef, useState } from "preact/hooks";
import type { Me } from "../http/api/shapes.ts";
import { store } from "./store.ts";

const POLL_MS = 1500;

/** Null when signed out, and undefined until that is known. */
export const me = store<Me | null | undefined>(undefined);
/** Why the deployment cannot be reached, while that lasts. */
export const outage = store<string | undefined>(undefined);
const changes = store(0);
const polls = store(0);

async function request<R>(method: string, path: string, body?: object): Promise<R> {
  const response = await fetch(path, { method, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("Frontdesk cannot be reached.");
  });
  const answer = await response.json().catch(() => ({ error: `Frontdesk answered ${response.status}.` }));
  if (response.status === 401) me.set(null);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

async function poll(): Promise<void> {
  try {
    const now = await request<Me>("GET", "/api/me");
    if (now.version !== me.get()?.version || outage.get()) {
      me.set(now);
      changes.set(changes.get() + 1);
    }
    outage.set(undefined);
    polls.set(polls.get() + 1);
  } catch (error) {
    outage.set(me.get() === null ? undefined : (error as Error).message);
  }
}

/** Parts of a page that ask for the same thing at the same moment share one request. */
const reads = new Map<string, Promise<unknown>>();

function read<R>(path: string, moment: string): Promise<R> {
  const key = `${moment} ${path}`;
  if (!reads.has(key))
    reads.set(
      key,
      request("GET", path).finally(() => reads.delete(key)),
    );
  return reads.get(key) as Promise<R>;
}

/** One small request is polled, and only while someone can see the page. The rest is read again when it changes. */
export async function stayCurrent(): Promise<void> {
  if (!document.hidden && me.get() !== null) await poll();
  setTimeout(stayCurrent, POLL_MS);
}

/** Rejects with the deployment's own words. After a change, everything on the page is read again. */
export async function api<R>(method: string, path: string, body?: object): Promise<R> {
  const answer = await request<R>(method, path, body);
  if (method !== "GET") {
    const before = changes.get();
    await poll();
    if (changes.get() === before) changes.set(before + 1);
  }
  return answer;
}

export interface Loaded<R> {
  data?: R;
  error?: string;
  reload(): void;
}

/** `changes`: whenever the ledger does. `polls`: all the time, for what the ledger does not hold. `never`: on `reload`. */
export type Refresh = "changes" | "polls" | "never";

const clocks = { changes, polls, never: store(0) };

export function useApi<R>(path: string, refresh: Refresh = "changes"): Loaded<R> {
  const [state, setState] = useState<{ path?: string; data?: R; error?: string }>({});
  const [reloads, setReloads] = useState(0);
  const tick = clocks[refresh].use();
  const order = useRef({ asked: 0, shown: 0 }).current;
  useEffect(() => {
    const turn = ++order.asked;
    const show = (result: { data?: R; error?: string }): void => {
      if (turn < order.shown) return;
      order.shown = turn;
      setState((old) => ({ path, data: old.path === path ? old.data : undefined, ...result }));
    };
    read<R>(path, `${tick} ${reloads}`).then(
      (data) => show({ data }),
      (error) => show({ error: error.message }),
    );
  }, [path, tick, reloads, order]);
  return { ...(state.path === path && state), reload: () => setReloads(reloads + 1) };
}

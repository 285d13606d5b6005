/** Brings what has arrived since the last step into the transcript: inbox items, and the results of detached jobs. */
import { spill, tag } from "../agent/markup.ts";
import type { Message } from "../agent/types.ts";
import type { BriefedItem } from "../core/briefing.ts";
import { type Shown, showFiles } from "./attachments.ts";
import type { Session } from "./context.ts";
import { describeResult } from "./jobs.ts";
import type { Store } from "./store.ts";

const MESSAGE_CHARS = 12_000;
const ASIDE_CHARS = 3000;

/** An answer to a call is given as that call's result, unless the call was interrupted first. */
const unread = ({ briefing, state, callKey }: Store): BriefedItem[] =>
  briefing.inbox.filter(
    ({ seq, answers }) => seq > state.read && answers !== callKey && !state.told.includes(`answer ${answers}`),
  );

export const hasMessage = (store: Store): boolean => unread(store).some(({ kind }) => kind !== "context");

export const mustRestart = (store: Store): boolean => unread(store).some(({ restarts }) => restarts);

export const hasNews = (store: Store): boolean => hasMessage(store) || store.openJobs.some(({ result }) => result);

function describe({ kind, trigger, text }: BriefedItem, files: Shown[], isNew = (_: string) => true): string {
  if (!trigger) return tag(kind, {}, text ?? "");
  const { id, from, threadId: thread, detail } = trigger;
  const words = [spill(trigger.text, kind === "message" || kind === "event" ? MESSAGE_CHARS : ASIDE_CHARS, id), text]
    .filter(Boolean)
    .join("\n");
  const quoted =
    detail.quoted &&
    kind !== "context" &&
    isNew(detail.quoted.text) &&
    tag("quoted", { for: id, from: detail.quoted.from }, spill(detail.quoted.text, ASIDE_CHARS));
  return [
    quoted,
    tag(kind, { id, from, thread, kind: trigger.kind !== "message" && trigger.kind }, words),
    ...files.map(({ name, text }) => tag("quoted", { for: id, file: name }, text ?? "[The image follows.]")),
  ]
    .filter(Boolean)
    .join("\n");
}

export const withImages = (text: string, urls: string[]): Message => ({
  role: "user",
  content:
    urls.length === 0
      ? text
      : [{ type: "text", text }, ...urls.map((url) => ({ type: "image_url" as const, image_url: { url } }))],
});

export async function takeArrivals(session: Session): Promise<void> {
  const { store } = session;
  const read = Math.max(store.state.read, store.briefing.inbox.at(-1)?.seq ?? 0);
  const items = unread(store);
  const files = await Promise.all(
    items.map(({ kind, trigger }) => (trigger && kind === "message" ? showFiles(session, trigger) : [])),
  );
  const ended = store.openJobs.flatMap((job) => (job.result && job.detached ? [{ job, result: job.result }] : []));
  // Each comment on an issue quotes its opening, and once is enough.
  const isNewQuote = (text: string): boolean => {
    const isNew = store.kept("quote") !== text;
    if (isNew) store.keep("quote", text);
    return isNew;
  };
  const parts = items.map((item, index) => describe(item, files[index] ?? [], isNewQuote));
  const events = ended.map(({ job, result }) => tag("event", { job: `j${job.number}` }, describeResult(job, result)));
  for (const { job } of ended) store.putJob({ ...job, detached: false });
  if (read > store.state.read || events.length > 0) store.set({ read, idle: false });
  if (parts.length + events.length === 0) return;
  const words = items.flatMap((item) => (item.kind === "message" ? [describe(item, [])] : [])).join("\n");
  store.append(
    withImages(
      [...events, ...parts].join("\n"),
      files.flat().flatMap(({ imageUrl }) => imageUrl ?? []),
    ),
    words || undefined,
  );
}

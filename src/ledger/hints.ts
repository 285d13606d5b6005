import type { Incoming } from "../core/incoming.ts";
import type { Lookup } from "./tables.ts";

/** The rows that deciding on an event reads. Naming them ahead makes that one round trip. */
export function hintsFor({ key, source, thread, replyTo }: Incoming): Lookup[] {
  return [
    { table: "triggers", column: "key", values: replyTo ? [key, replyTo] : [key] },
    { table: "effects", column: "messageKey", values: replyTo ? [replyTo] : [] },
    { table: "sources", column: "id", values: [source] },
    { table: "threads", column: "id", values: [thread] },
    { table: "subscriptions", column: "threadId", values: [thread] },
  ];
}

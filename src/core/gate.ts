import { channelOf, type Incoming } from "./incoming.ts";
import type { Source, Trigger } from "./records.ts";

export type Verdict = { admit: "pending" | "held" | "ignored"; reason: string };

/** Why nothing at all may come of an event, if so. */
export function shutOut(event: Incoming): string | undefined {
  if (event.kind === "unused") return event.reason ?? "an event that is not used";
  if (event.sender.kind === "self" && (event.kind === "message" || event.kind === "review")) return "our own message";
  return undefined;
}

/** Whether a message that no Ticket takes may reach the Router. */
export function gate({ standing, addressed, source: id }: Trigger, source: Source): Verdict {
  if (source.mode === "ignore") return { admit: "ignored", reason: "this source is set to ignore" };
  if (standing === "bot") return { admit: "ignored", reason: "a bot cannot ask for work" };
  if (addressed === "no") return { admit: "ignored", reason: "not addressed to us" };
  if (standing === "member") return { admit: "pending", reason: "awaits the Router" };
  if (channelOf(id) === "github") return { admit: "ignored", reason: "the sender cannot write to this repository" };
  return { admit: "held", reason: "the sender is not a member; an admin can approve them" };
}

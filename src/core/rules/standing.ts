/** What a Ticket that a Rule started may still do. */
import type { Books } from "../books.ts";
import type { Ticket } from "../records.ts";
import { admits, isHidden, isOn } from "./filter.ts";

/** Whether nothing may be said in that Thread. */
export const isMute = ({ mandate, threadId }: Ticket, thread: string = threadId): boolean =>
  Boolean(mandate.quiet || (mandate.silent && thread === threadId));

/** Why today's Rule would not grant the Mandate, if it would not. */
export function ruleLapse(books: Books, { mandate, note, work }: Ticket, ruleId: string): string | undefined {
  const rule = books.must("rules", ruleId);
  const origin = books.must("triggers", mandate.triggerId);
  if (!isOn(books, rule) || rule.mode === "dry-run") return `its Rule ${ruleId} no longer acts`;
  if (!admits(rule, origin) || isHidden(books, origin)) return `its Rule ${ruleId} no longer watches what began it`;
  if (rule.repository && !mandate.repositories.some(({ name }) => name === rule.repository))
    return `its Rule ${ruleId} now names another repository`;
  // Other words, or a demand for proof, are no reason to abandon a pull request under review.
  const hasDelivered = Object.values(work).some(({ heads }) => heads.length > 0);
  const hasChanged = rule.text !== note || (rule.mode === "quiet" && !mandate.quiet);
  return hasChanged && !hasDelivered ? `its Rule ${ruleId} has changed` : undefined;
}

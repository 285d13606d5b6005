import type { Changes } from "../core/books.ts";
import type { Rows, Table } from "../core/records.ts";
import { log } from "../log.ts";

type Before = <T extends Table>(table: T, id: string) => Rows[T] | undefined;

/** Logs each change of state in a commit. Titles and reasons stay out, as a model may have quoted someone in them. */
export function logChanges({ triggers, tickets, effects, machines }: Changes, before: Before): void {
  for (const { id, outcome, kind, ticketId } of triggers?.values() ?? []) {
    if (before("triggers", id)?.outcome !== outcome) log(`trigger.${outcome}`, { trigger: id, ticket: ticketId, kind });
  }
  for (const { id, state, mandate, machineId } of tickets?.values() ?? []) {
    if (before("tickets", id)?.state !== state)
      log(`ticket.${state}`, { ticket: id, trigger: mandate.triggerId, machine: machineId });
  }
  for (const { id, state, kind, triggerId, ticketId } of effects?.values() ?? []) {
    if (state !== "pending" && before("effects", id)?.state !== state)
      log(`effect.${state}`, { effect: id, trigger: triggerId, ticket: ticketId, kind });
  }
  for (const { id, online } of machines?.values() ?? []) {
    if (Boolean(before("machines", id)?.online) !== online)
      log(online ? "machine.online" : "machine.offline", { machine: id });
  }
}

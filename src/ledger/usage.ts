/** Model calls, added up. */
import { and, desc, gte, isNotNull, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/d1";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { usage } from "./schema.ts";

const MAX_TICKETS = 10;

const total = (column: SQLiteColumn) => sql<number>`sum(${column})`.as(column.name);
const { calls, input, cached, output, cost, charge } = usage;
const totals = {
  calls: total(calls),
  input: total(input),
  cached: total(cached),
  output: total(output),
  cost: total(cost),
  charge: total(charge),
};

/** By day and role, and for the Tickets that were charged most. */
export function usageSince(database: D1Database, day: string) {
  const db = drizzle(database);
  const role = sql<"router" | "worker">`iif(${usage.ticketId} IS NULL, 'router', 'worker')`;
  return db.batch([
    db
      .select({ day: usage.day, role: role.as("role"), ...totals })
      .from(usage)
      .where(gte(usage.day, day))
      .groupBy(usage.day, role),
    db
      .select({ id: usage.ticketId, ...totals })
      .from(usage)
      .where(and(gte(usage.day, day), isNotNull(usage.ticketId)))
      .groupBy(usage.ticketId)
      .orderBy(desc(sql`sum(${charge})`))
      .limit(MAX_TICKETS),
  ]);
}

/** The ledger as an admin sees it. */
import { and, desc, eq, getTableColumns, gt, inArray, ne, type SQL, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/d1";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { bySeq } from "../core/books.ts";
import type { Person, Rows, Table } from "../core/records.ts";
import { codes, effects, head, people, sources, triggers } from "./schema.ts";
import { tables } from "./tables.ts";

const MAX_THREAD_MESSAGES = 1000;
const MAX_CONVERSATION_MESSAGES = 100;

export interface Page {
  limit: number;
  after?: number;
}

/** Newest first, with `where` as equalities. A page costs the same however much history there is. */
export async function list<T extends Table>(
  db: D1Database,
  name: T,
  { limit, after }: Page,
  where: Record<string, string | undefined> = {},
): Promise<{ items: Rows[T][]; next: number | null }> {
  const table: SQLiteTable = tables[name];
  const columns = getTableColumns(table);
  const equalities = Object.entries(where).map(([column, value]) =>
    value === undefined ? undefined : sql`${columns[column]} = ${value}`,
  );
  const rows = await drizzle(db)
    .select({ ...columns, position: sql<number>`rowid`.as("position") })
    .from(table)
    .where(and(...equalities, after === undefined ? undefined : sql`rowid < ${after}`))
    .orderBy(sql`rowid DESC`)
    .limit(limit + 1);
  return {
    items: rows.slice(0, limit) as unknown as Rows[T][],
    next: rows.length > limit ? (rows[limit - 1]?.position ?? null) : null,
  };
}

export interface Shown {
  id: string;
  thread: string;
  from: string;
  text: string;
  kind: string;
  at: number;
}

/** What people said and what we sent, as the Thread's readers see it: a status message stands once, as last edited. */
async function shown(
  database: D1Database,
  scope: (table: typeof triggers | typeof effects) => SQL | undefined,
  limit: number,
): Promise<Shown[]> {
  const db = drizzle(database);
  const [heard, sent] = await db.batch([
    db
      .select()
      .from(triggers)
      .where(
        and(scope(triggers), inArray(triggers.kind, ["message", "review"]), ne(triggers.reason, "our own message")),
      )
      .orderBy(desc(triggers.seq))
      .limit(limit),
    db
      .select()
      .from(effects)
      .where(and(scope(effects), sql`+${effects.state} = 'sent'`, inArray(effects.kind, ["post", "status"])))
      .orderBy(desc(effects.seq), sql`rowid DESC`)
      .limit(limit),
  ]);
  const messages = new Map<string, Shown>();
  for (const item of [...heard, ...sent.reverse()].sort(bySeq)) {
    const { id, threadId: thread, text, kind } = item;
    const [key, from, at] =
      "lane" in item ? [item.messageKey ?? id, "frontdesk", item.createdAt] : [id, item.from, item.at];
    messages.set(key, { id, thread, from, kind, at, ...messages.get(key), text });
  }
  return [...messages.values()].slice(-limit);
}

export const threadMessages = (db: D1Database, thread: string): Promise<Shown[]> =>
  shown(db, (table) => eq(table.threadId, thread), MAX_THREAD_MESSAGES);

/** One person's direct messages in one channel. */
export function conversation(db: D1Database, source: string): Promise<Shown[]> {
  const audience = sql`(SELECT 'private:' || "personId" FROM ${sources} WHERE id = ${source})`;
  return shown(db, (table) => and(eq(table.audience, audience), eq(table.source, source)), MAX_CONVERSATION_MESSAGES);
}

export const ledgerVersion = async (db: D1Database): Promise<number> =>
  (await drizzle(db).select().from(head).get())?.version ?? 0;

/** The Person whose browser this is, while the visit lasts. */
export const visitor = (db: D1Database, visit: string, now: number): Promise<Person | undefined> =>
  drizzle(db)
    .select(getTableColumns(people))
    .from(codes)
    .innerJoin(people, eq(people.id, codes.personId))
    .where(and(eq(codes.id, visit), eq(codes.grants, "visit"), gt(codes.expiresAt, now)))
    .get();

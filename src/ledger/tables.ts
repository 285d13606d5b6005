/**
 * Reads and writes whole rows for the core. The SQL is derived from the drizzle schema once, as building it anew for
 * each commit would cost more than the commit. Lists travel as one JSON parameter, since D1 binds at most 100.
 */
import { type Column, getTableColumns } from "drizzle-orm";
import type { Key } from "../core/books.ts";
import type { Rows, Table } from "../core/records.ts";
import * as schema from "./schema.ts";

/** A third of D1's 2 MB for one value, as a character takes up to three bytes. */
const MAX_PARAMETER_CHARS = 600_000;

export const tables: { [T in Table]: { $inferSelect: Rows[T] } & (typeof schema)[T] } = schema;

export interface Lookup {
  table: Table;
  column: string;
  values: Key[];
}

interface Shape {
  columns: [string, Column][];
  select: string;
  upsert: string;
}

const shapes = new Map<Table, Shape>();

function shapeOf(table: Table): Shape {
  const known = shapes.get(table);
  if (known) return known;
  const columns: [string, Column][] = Object.entries(getTableColumns(tables[table]));
  const names = columns.map(([, { name }]) => `"${name}"`);
  const mutable = columns
    .filter(([, { primary, isUnique }]) => !primary && !isUnique)
    .map(([, { name }]) => `"${name}"`);
  const shape = {
    columns,
    select: `SELECT * FROM ${table}`,
    upsert: `INSERT INTO ${table} (${names}) SELECT ${names.map((_, index) => `value->>${index}`)} FROM json_each(?) WHERE true
      ON CONFLICT (id) DO UPDATE SET ${mutable.map((name) => `${name} = excluded.${name}`)}`,
  };
  shapes.set(table, shape);
  return shape;
}

export const selectRows = (db: D1Database, { table, column, values }: Lookup): D1PreparedStatement =>
  db
    .prepare(`${shapeOf(table).select} WHERE "${column}" IN (SELECT value FROM json_each(?))`)
    .bind(JSON.stringify(values));

export function decodeRow<T extends Table>(table: T, stored: Record<string, unknown>): Rows[T] {
  const fields = shapeOf(table).columns.map(([field, column]) => {
    const value = stored[column.name];
    return [field, value === null ? null : column.mapFromDriverValue(value)];
  });
  return Object.fromEntries(fields);
}

export function upsertRows(db: D1Database, table: Table, rows: Rows[Table][]): D1PreparedStatement[] {
  const { columns, upsert } = shapeOf(table);
  const encode = (row: Rows[Table]): unknown[] =>
    columns.map(([field, column]) => {
      const value = row[field as keyof typeof row];
      return value === null ? null : column.mapToDriverValue(value);
    });
  return inChunks(db, upsert, rows.map(encode));
}

/** The statement once for each JSON list that fits a parameter. */
export function inChunks(db: D1Database, sql: string, rows: unknown[][]): D1PreparedStatement[] {
  const chunks: string[] = [];
  for (const row of rows) {
    const json = JSON.stringify(
      row.map((value) => (typeof value === "string" ? value.toWellFormed().replaceAll("\0", "") : value)),
    );
    const last = chunks.at(-1);
    if (last && last.length + json.length < MAX_PARAMETER_CHARS) chunks[chunks.length - 1] = `${last},${json}`;
    else chunks.push(json);
  }
  return chunks.map((chunk) => db.prepare(sql).bind(`[${chunk}]`));
}

import bundle from "../../migrations/migrations.js";

let isCurrent = false;

/**
 * Applies the migrations that the database lacks, each in one batch. Doing it here, through the binding, makes every
 * way of deploying the same. Of two that race, one fails on the primary key and finds the work done when it retries.
 */
export async function migrate(db: D1Database): Promise<void> {
  if (isCurrent) return;
  const [, applied] = await db.batch<{ tag: string }>([
    db.prepare("CREATE TABLE IF NOT EXISTS migrations (tag TEXT PRIMARY KEY)"),
    db.prepare("SELECT tag FROM migrations"),
  ]);
  for (const { idx, tag } of bundle.journal.entries) {
    if (applied?.results.some((row) => row.tag === tag)) continue;
    const sql = bundle.migrations[`m${String(idx).padStart(4, "0")}`] as string;
    const statements = sql.split("--> statement-breakpoint").map((statement) => db.prepare(statement));
    await db.batch([db.prepare("INSERT INTO migrations VALUES (?)").bind(tag), ...statements]);
  }
  isCurrent = true;
}

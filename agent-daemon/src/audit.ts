/** The owner's record of all that ran here, and for whom. */
import { appendFileSync, existsSync, readFileSync, renameSync, statSync } from "node:fs";
import type { Job, JobResult } from "../../src/protocol/jobs.ts";
import { inHome } from "./home.ts";

const LOG = inHome("log.jsonl");
const OLDER_LOG = inHome("log.1.jsonl");
const ROTATE_BYTES = 50 * 1024 * 1024;

export interface Audited {
  at: string;
  job: string;
  ticket: string;
  requester: string;
  what: string;
  ending?: string;
}

function append(entry: Partial<Audited>): void {
  if ((statSync(LOG, { throwIfNoEntry: false })?.size ?? 0) > ROTATE_BYTES) renameSync(LOG, OLDER_LOG);
  appendFileSync(LOG, `${JSON.stringify(entry)}\n`, { mode: 0o600 });
}

export function auditStart({ id, workspace: { ticket, requester }, operation }: Job): void {
  const object =
    "path" in operation
      ? operation.path
      : "job" in operation
        ? operation.job
        : "repository" in operation && operation.repository;
  const what = operation.op === "run" ? `$ ${operation.command}` : `${operation.op} ${object}`;
  append({ at: new Date().toISOString(), job: id, ticket, requester, what });
}

export const auditEnd = (job: string, { status, exitCode }: JobResult): void =>
  append({ job, ending: exitCode ? `exit ${exitCode}` : status });

/** Oldest first. */
export function readAudit(): Audited[] {
  const all: Audited[] = [];
  const latest = new Map<string, Audited>();
  for (const path of [OLDER_LOG, LOG].filter(existsSync)) {
    for (const line of readFileSync(path, "utf8").match(/^\{.*\}$/gm) ?? []) {
      const entry: Audited = JSON.parse(line);
      if (entry.what) all.push(latest.set(entry.job, entry).get(entry.job) as Audited);
      else Object.assign(latest.get(entry.job) ?? {}, entry);
    }
  }
  return all;
}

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
  // The line end comes first, so that a line which a power cut left unfinished spoils no other.
  appendFileSync(LOG, `\n${JSON.stringify(entry)}`, { mode: 0o600 });
}

function describe(operation: Job["operation"]): string {
  if (operation.op === "run") return `$ ${operation.command}`;
  if (operation.op === "agent") return `agent ${operation.agent} ${operation.note}`;
  if (operation.op === "mcp")
    return ["mcp", operation.server, operation.tool, JSON.stringify(operation.arguments)].filter(Boolean).join(" ");
  const object = "path" in operation ? operation.path : "job" in operation ? operation.job : operation.repository;
  return `${operation.op} ${object}`;
}

export const auditStart = ({ id, workspace: { ticket, requester }, operation }: Job): void =>
  append({ at: new Date().toISOString(), job: id, ticket, requester, what: describe(operation) });

export const auditEnd = (job: string, { status, exitCode }: JobResult): void =>
  append({ job, ending: exitCode ? `exit ${exitCode}` : status });

/** Oldest first. */
export function readAudit(): Audited[] {
  const all: Audited[] = [];
  const latest = new Map<string, Audited>();
  for (const path of [OLDER_LOG, LOG].filter(existsSync)) {
    for (const line of readFileSync(path, "utf8")
      .split("\n")
      .filter((each) => each.endsWith('"}'))) {
      const entry: Audited = JSON.parse(line);
      if (entry.what) all.push(latest.set(entry.job, entry).get(entry.job) as Audited);
      else Object.assign(latest.get(entry.job) ?? {}, entry);
    }
  }
  return all;
}

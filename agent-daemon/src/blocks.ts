/** Explains what the sandbox blocked: to the model in words, and to the owner as the command that allows it. */
import type { JobResult } from "../../src/protocol/jobs.ts";
import { isWithin, mayBeReadable } from "./policy.ts";
import type { Rules } from "./rules.ts";

const MAX_EACH = 2;
const DENIAL = /No such file|ENOENT|Read-only file system|EROFS|not permitted|EPERM|Permission denied|EACCES/;
const REFUSAL = /ECONNREFUSED|Connection refused|Couldn't connect/i;
const DATABASE_PORT = /\b(5432|3306|6379|27017|9200|5672|11211|1433)\b/;
/** No command is offered for these. */
const CREDENTIALS =
  /\/\.(ssh|aws|gnupg|kube|netrc|npmrc|pypirc|git-credentials|config\/(gh|gcloud))\b|^\/(tmp|etc|var)\b/;

const some = (list: string[]): string[] => [...new Set(list)].slice(0, MAX_EACH);

/** `hosts` are those that the proxy refused. Paths and ports are only seen in the complaints of a job that failed. */
export function explainBlocks(result: JobResult, hosts: string[], rules: Rules): JobResult {
  const lines = result.status === "failed" && rules.isSandboxed ? result.output.split("\n") : [];
  const isHidden = (path: string): boolean =>
    rules.hidden.some((folder) => isWithin(path, folder)) &&
    ![...rules.readable, ...rules.writable].some((folder) => isWithin(path, folder));
  const named = lines
    .filter((line) => DENIAL.test(line))
    .flatMap((line) => line.match(/(?<![\w.~/-])\/[\w.@+/-]{1,150}/g) ?? []);
  const paths = some(named.filter(isHidden));
  const refused = lines.filter((line) => REFUSAL.test(line)).flatMap((line) => line.match(DATABASE_PORT)?.[1] ?? []);
  const ports = some(refused.filter((port) => !rules.ports.includes(Number(port))));
  const safeHosts = some(
    hosts.filter((host) => /^\w[\w.-]{0,150}:\d+$/.test(host)).map((host) => host.replace(/:(443|80)$/, "")),
  );
  const notes = [
    ...safeHosts.map((host) => `${host} is not among the hosts that this machine allows`),
    ...paths.map((path) => `${path} is outside the workspace, and hidden`),
    ...ports.map((port) => `loopback is the sandbox's own, and the machine's port ${port} is not joined to it`),
  ];
  if (notes.length === 0) return result;
  const allow = [
    ...safeHosts.map((host) => `frontdesk allow host ${host}`),
    ...paths
      .filter((path) => mayBeReadable(path) && !CREDENTIALS.test(path))
      .map((path) => `frontdesk allow path ${path}`),
    ...ports.map((port) => `frontdesk allow port ${port}`),
  ];
  const note = `[Sandbox: ${notes.join("; ")}. Only the machine's owner can change that${allow.length > 0 ? ", and is told how" : ""}.]`;
  return { ...result, output: `${result.output.trimEnd()}\n${note}`, allow };
}

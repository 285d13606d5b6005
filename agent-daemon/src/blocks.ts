/** Explains what the sandbox blocked: to the model in words, and to the owner as the command that allows it. */
import { homedir } from "node:os";
import type { JobResult } from "../../src/protocol/jobs.ts";
import { isWithin, mayBeReadable } from "./policy.ts";
import type { Rules } from "./rules.ts";

const MAX_EACH = 2;
const DENIAL = /No such file|ENOENT|Read-only file system|EROFS|not permitted|EPERM|Permission denied|EACCES/;
const REFUSAL = /ECONNREFUSED|Connection refused|Couldn't connect/i;
const LOOPBACK_PORT = /(?:127\.0\.0\.1|localhost|::1)\S*?(?::|,? port )(\d{2,5})\b/;
/** Any other port may be the model's own server, so it decides whether to ask the owner. */
const DATABASE_PORT = /\b(5432|3306|6379|27017|9200|5672|11211|1433)$/;
/** No command is offered for these. */
const CREDENTIALS =
  /\/\.(ssh|aws|gnupg|kube|netrc|npmrc|pypirc|git-credentials|config\/(gh|gcloud))\b|^\/(tmp|etc|var)\b/;

const some = (list: string[]): string[] => [...new Set(list)].slice(0, MAX_EACH);

/** `hosts` are those that the proxy refused. Paths and ports are only seen in the complaints of a job that failed. */
export function explainBlocks(result: JobResult, hosts: string[], rules: Rules): JobResult {
  const lines = result.status === "failed" && rules.isSandboxed ? result.output.split("\n") : [];
  const isHidden = (path: string): boolean =>
    rules.hidden.some((folder) => isWithin(path, folder) && (folder !== "/tmp" || isWithin(path, homedir()))) &&
    ![...rules.readable, ...rules.writable].some((folder) => isWithin(path, folder));
  const named = lines
    .filter((line) => DENIAL.test(line))
    .flatMap((line) => line.match(/(?<![\w.~/-])\/[\w.@+/-]{1,150}/g) ?? []);
  const paths = some(named.filter(isHidden));
  const refused = lines.filter((line) => REFUSAL.test(line)).flatMap((line) => line.match(LOOPBACK_PORT)?.[1] ?? []);
  const ports = some(refused.filter((port) => !rules.ports.some((each) => each.endsWith(`:${port}`))));
  const safeHosts = some(
    hosts.filter((host) => /^\w[\w.-]{0,150}:\d+$/.test(host)).map((host) => host.replace(/:(443|80)$/, "")),
  );
  const notes = [
    ...safeHosts.map((host) => `${host} is not among the hosts that this machine allows`),
    ...paths.map((path) => `${path} is outside the workspace, and hidden`),
    ...ports.map(
      (port) => `nothing listens on port ${port} in the sandbox, and a server of the machine itself is out of reach`,
    ),
  ];
  if (notes.length === 0) return result;
  const allow = [
    ...safeHosts.map((host) => `frontdesk allow host ${host}`),
    ...paths
      .filter((path) => mayBeReadable(path) && !CREDENTIALS.test(path))
      .map((path) => `frontdesk allow path ${path}`),
    ...ports.map((port) => `frontdesk allow port ${port}`),
  ];
  const note = `[Sandbox: ${notes.join("; ")}. Only the machine's owner can allow it${allow.length > 0 ? `: ${allow.join("; ")}` : ""}.]`;
  return {
    ...result,
    output: `${result.output.trimEnd()}\n${note}`,
    allow: allow.filter((command) => !/ port /.test(command) || DATABASE_PORT.test(command)),
  };
}

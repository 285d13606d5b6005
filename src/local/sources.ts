import { createHash } from "node:crypto";
import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const BUILD = join(ROOT, ".build");
export const DAEMON = join(ROOT, "agent-daemon/dist/cli.js");
export const DAEMON_SOURCES = [
  "agent-daemon/*.*",
  "agent-daemon/src/**/*.ts",
  "src/protocol/*.ts",
  "package-lock.json",
];

/** Changes whenever one of those files does. */
export function fingerprint(patterns: string[]): string {
  const hash = createHash("sha256");
  for (const path of globSync(patterns, { cwd: ROOT }).sort()) hash.update(path).update(readFileSync(join(ROOT, path)));
  return hash.digest("hex").slice(0, 16);
}

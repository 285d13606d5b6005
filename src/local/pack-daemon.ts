/** Wrangler's build step: packs the daemon, which the Worker carries and serves at /daemon.tgz. */
import { execFileSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { BUILD, DAEMON, DAEMON_SOURCES, fingerprint, ROOT } from "./sources.ts";

const stamp = join(BUILD, "daemon.stamp");
const wanted = fingerprint(DAEMON_SOURCES);

if (![stamp, DAEMON].every(existsSync) || readFileSync(stamp, "utf8") !== wanted) {
  mkdirSync(BUILD, { recursive: true });
  const scratch = mkdtempSync(join(BUILD, "pack-"));
  execFileSync("npm", ["pack", "./agent-daemon", "--silent", "--dry-run=false", "--pack-destination", scratch], {
    cwd: ROOT,
  });
  for (const file of readdirSync(scratch)) renameSync(join(scratch, file), join(BUILD, "daemon.tgz"));
  rmSync(scratch, { recursive: true });
  writeFileSync(stamp, wanted);
}

/** Makes the workspace ready, whatever state it is found in. */
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { ensureClone } from "./clones.ts";
import { environment, run } from "./commands.ts";
import type { Plan } from "./orders.ts";
import { BOX, LOGS, type Outcome, OWN_HOME, ok, TEMPORARY, WORK } from "./place.ts";
import { joinPorts } from "./ports.ts";

const SETUP_TIMEOUT_MS = 30 * 60_000;
/** Writing files mostly waits, so there are more writers than cores. */
const MAX_CHECKOUT_WORKERS = 8;
const GIT_CONFIG = `[user]
name = Frontdesk
email = frontdesk@noreply.invalid
[checkout]
workers = ${Math.min(2 * availableParallelism(), MAX_CHECKOUT_WORKERS)}
[maintenance]
auto = false
[pull]
rebase = false
[advice]
detachedHead = false
`;

let remarks = "";

/** What went wrong while preparing, for the next command's result. */
export function takeRemarks(): string {
  const taken = remarks;
  remarks = "";
  return taken;
}

function furnish({ npmrc, cache = join(OWN_HOME, ".cache") }: Plan): void {
  for (const folder of [WORK, OWN_HOME, TEMPORARY, LOGS]) mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(LOGS)) if (name.startsWith(".pipe-")) rmSync(join(LOGS, name));
  writeFileSync(join(OWN_HOME, ".gitconfig"), GIT_CONFIG);
  writeFileSync(join(OWN_HOME, ".npmrc"), npmrc.join("\n"));
  // On Linux /tmp is the sandbox's own. Its short name matters to programs that make sockets there.
  const hasOwnTmp = process.platform === "linux" && environment.SANDBOX_RUNTIME;
  Object.assign(environment, {
    HOME: OWN_HOME,
    TMPDIR: hasOwnTmp ? "/tmp" : TEMPORARY,
    XDG_CACHE_HOME: cache,
    npm_config_cache: join(cache, "npm"),
    GOMODCACHE: join(cache, "go"),
    NO_PROXY: "localhost,127.0.0.1,::1",
    no_proxy: "localhost,127.0.0.1,::1",
    // An npmrc of the system that names certificates would shut out the proxy's.
    ...(environment.SANDBOX_RUNTIME && environment.SSL_CERT_FILE && { npm_config_cafile: environment.SSL_CERT_FILE }),
    CI: "1",
    TERM: "dumb",
    GIT_TERMINAL_PROMPT: "0",
    GIT_EDITOR: "true",
  });
}

export async function prepare(plan: Plan): Promise<Outcome> {
  if (plan.isRestart)
    remarks += "[The machine's policy changed, so the sandbox is new: earlier processes and /tmp are gone.]\n";
  furnish(plan);
  await joinPorts(plan.ports);
  const folders: string[] = [];
  for (const [index, clone] of plan.clones.entries()) {
    const folder = await ensureClone(clone, plan.requester, plan.clones.length > 1);
    folders.push(folder);
    const done = join(BOX, `setup-${index}.done`);
    if (!clone.setup || existsSync(done)) continue;
    const { status, output } = await run("setup", clone.setup, SETUP_TIMEOUT_MS, folder);
    if (status === "ok") writeFileSync(done, "");
    else remarks += `[The machine's set-up script for ${clone.repository} failed:\n${output.slice(-2000)}]\n`;
  }
  process.chdir(folders.length === 1 ? (folders[0] as string) : WORK);
  return ok();
}

/** `npm run deploy`: `wrangler deploy`, which for a new Worker also makes and sets the two secrets. */
import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT } from "./sources.ts";
import { secretsIn } from "./state.ts";

const WRANGLER = join(ROOT, "node_modules/wrangler/bin/wrangler.js");
const KEPT_IN = join(process.cwd(), ".frontdesk");
const SECRETS_FILE = join(KEPT_IN, "secrets.json");

const args = process.argv.slice(2);
const { values: flags } = parseArgs({ args, strict: false, options: { name: { type: "string" } } });

const wrangler = (stdio: "inherit" | "pipe", ...words: string[]): SpawnSyncReturns<string> =>
  spawnSync(process.execPath, [WRANGLER, ...words], { cwd: ROOT, stdio, encoding: "utf8" });

function must({ status, stderr }: SpawnSyncReturns<string>): void {
  if (status === 0) return;
  process.stderr.write(stderr ?? "");
  process.exit(status ?? 1);
}

/** Only Cloudflare's own word counts, as new secrets on a live Worker would lock its stored settings. */
function isNewWorker(): boolean {
  if (process.stdin.isTTY && wrangler("pipe", "whoami", "--json").status !== 0) must(wrangler("inherit", "login"));
  const listed = wrangler("pipe", "secret", "list", ...(flags.name ? ["--name", String(flags.name)] : []));
  if (/Worker ".*" not found/.test(listed.stderr)) return true;
  must(listed);
  return false;
}

// The button's form sets the secrets, and then Cloudflare's build runs this script.
const bringsSecrets = process.env.WORKERS_CI || flags["secrets-file"];
if (flags["dry-run"] || flags.help || bringsSecrets || !isNewWorker()) must(wrangler("inherit", "deploy", ...args));
else {
  const { ADMIN_TOKEN } = secretsIn(KEPT_IN);
  console.log(`This is a new Worker. Its two secrets are in ${SECRETS_FILE}: keep a copy.`);
  must(wrangler("inherit", "deploy", "--secrets-file", SECRETS_FILE, ...args));
  const token = process.stdout.isTTY ? `this admin token: ${ADMIN_TOKEN}` : `ADMIN_TOKEN from ${SECRETS_FILE}`;
  console.log(`\nOpen the address above, and sign in with ${token}`);
}

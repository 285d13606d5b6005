/** `npm start`: the whole of Frontdesk on loopback. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, openSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { apiAt } from "./api.ts";
import { lock } from "./lock.ts";
import { machineHome, prepareMachine, startDaemon } from "./machine.ts";
import { openPanel } from "./open-panel.ts";
import { bundle, startRuntime } from "./runtime.ts";
import { secretsIn } from "./state.ts";
import { ensureSystemPackages } from "./system-packages.ts";
import { chatInTerminal } from "./terminal.ts";

const USAGE = "Usage: npm start -- [--port N] [--state DIR] [--repo PATH] [--no-open]";
const CRON_MS = 5 * 60_000;
const RESTART_DAEMON_MS = 2000;

/** npm runs scripts in the project's folder, and a path means where it was typed. */
const pathOf = (typed: string): string => resolve(process.env.INIT_CWD ?? ".", typed.replace(/^~(?=\/|$)/, homedir()));

function options(): { port: number; state: string; repo?: string; opens: boolean } {
  const { values } = parseArgs({
    options: {
      port: { type: "string", default: "8787" },
      state: { type: "string", default: "~/.local/state/frontdesk" },
      repo: { type: "string" },
      "no-open": { type: "boolean" },
    },
  });
  const port = Number(values.port);
  if (!/^\d+$/.test(values.port) || port > 65_535) throw new Error(`--port takes a number up to 65535.\n${USAGE}`);
  return {
    port,
    state: pathOf(values.state),
    opens: process.stdin.isTTY && !values["no-open"],
    repo: values.repo === undefined ? undefined : repositoryAt(pathOf(values.repo)),
  };
}

function repositoryAt(path: string): string {
  const git = (...args: string[]): string =>
    spawnSync("git", ["-C", path, "rev-parse", ...args], { encoding: "utf8" }).stdout?.trim();
  const top = git("--is-bare-repository") === "true" ? path : git("--show-toplevel");
  if (!top) throw new Error(`--repo: ${path} is not a git repository.`);
  if (!git("--verify", "--quiet", "HEAD")) throw new Error(`--repo: ${path} has no commit yet. Make one first.`);
  return top;
}

async function requireFree(port: number): Promise<void> {
  const server = createServer().listen(port, "127.0.0.1");
  await once(server, "listening").catch(() => {
    throw new Error(`Port ${port} is taken. Give another with --port.`);
  });
  await once(server.close(), "close");
}

async function start(): Promise<void> {
  const { port, state, repo, opens } = options();
  const secrets = secretsIn(state);
  const held = lock(state);
  await requireFree(port);
  await ensureSystemPackages();

  // The Worker takes from the environment only the settings that it knows by name.
  const environment = Object.fromEntries(
    Object.entries(process.env).filter(([name, value]) => /^[A-Z][A-Z\d_]*$/.test(name) && value?.trim()),
  );
  const settings = { ...secrets, ...environment, LOCAL_REPOSITORY: repo ? basename(repo) : "" };
  const logPath = join(state, "frontdesk.log");
  const log = openSync(logPath, "a");
  const runtime = await startRuntime(bundle(), {
    state,
    port,
    settings,
    log: (line) => appendFileSync(log, `${line}\n`),
  });
  const api = apiAt(runtime.url, settings.ADMIN_TOKEN.trim());
  await api("GET", "/healthz").catch(async (error) => {
    await runtime.stop();
    throw error;
  });

  await prepareMachine(state, runtime.url, api, repo);
  let daemon = runDaemon();
  function runDaemon(): ReturnType<typeof startDaemon> {
    return startDaemon(machineHome(state), log).once("exit", (code) => {
      if (code === null) setTimeout(() => (daemon = runDaemon()), RESTART_DAEMON_MS);
      else if (code !== 0) console.error(`The machine's daemon ended, so no command will run. ${logPath} says why.`);
    });
  }
  process.once("exit", () => {
    daemon.kill();
    held.close();
  });
  setInterval(() => runtime.cron().catch(() => {}), CRON_MS);

  const token = process.env.ADMIN_TOKEN ? "ADMIN_TOKEN" : `in ${join(state, "secrets.json")}`;
  console.log(`Frontdesk is at ${runtime.url} (admin token: ${token}; log: ${logPath}).`);
  if (opens) await openPanel(api);
  console.log(
    repo ? `Tickets work on ${repo}, and deliver branches there.` : "No repository is given: --repo PATH names one.",
  );
  const { model } = await api<{ model: boolean }>("GET", "/healthz");
  console.log(
    model ? "Type a request, or /help." : `\n${readFileSync(join(import.meta.dirname, "no-model.txt"), "utf8")}`,
  );
  await chatInTerminal(api, () => void runtime.stop().then(() => process.exit()));
}

await start().catch((error) => {
  console.error(String(error.code).startsWith("ERR_PARSE_ARGS") ? `${error.message}\n${USAGE}` : error.message);
  process.exit(1);
});

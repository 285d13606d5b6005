#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { version } from "../package.json";

// The daemon mostly waits, so a burst of work should not leave its heap larger for good.
setFlagsFromString("--semi-space-growth-factor=1");

const USAGE = `Usage: frontdesk COMMAND

  pair URL CODE [--name NAME] [--yes]   join a deployment, and propose a policy
  run [--on-demand URL]                 take jobs until stopped
  status                                the pairing, the link and the running jobs
  log [TICKET] [--last N]               every command that ran here, and for whom
  doctor                                try the sandbox, the policy and the link
  allow WHAT ... [--remove]             change the policy; \`frontdesk allow\` says how
  service install|uninstall             run at login, with systemd or launchd
  unpair                                leave the deployment`;

type Command = (args: string[]) => Promise<void> | void;

/** Loaded when called, which keeps the idle daemon small. */
const COMMANDS: Record<string, () => Promise<Command>> = {
  pair: async () => (await import("./commands/pair.ts")).pair,
  unpair: async () => (await import("./commands/pair.ts")).unpair,
  run: async () => (await import("./commands/run.ts")).run,
  status: async () => (await import("./commands/look.ts")).status,
  log: async () => (await import("./commands/look.ts")).log,
  doctor: async () => (await import("./commands/doctor.ts")).doctor,
  allow: async () => (await import("./commands/allow.ts")).allow,
  service: async () => (await import("./commands/service.ts")).service,
};

const [name = "help", ...args] = process.argv.slice(2);
try {
  if (name === "--version") console.log(version);
  else if (name === "help" || [name, ...args].some((word) => word === "--help" || word === "-h")) console.log(USAGE);
  else if (Object.hasOwn(COMMANDS, name)) await (await COMMANDS[name]?.())?.(args);
  else throw new Error(`There is no command ${name}.\n\n${USAGE}`);
} catch (error) {
  console.error((error as Error).message);
  process.exit(1);
}

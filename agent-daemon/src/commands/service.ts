/** Runs the daemon at login, as the user and with today's PATH, so that it finds the same toolchains. */
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { HOME, inHome, requirePairing } from "../home.ts";
import { DO_NOT_RESTART } from "./run.ts";

const CARRIED =
  /^(PATH|LANG|(HTTPS?|NO)_PROXY|(https?|no)_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|GIT_SSL_CAINFO|JAVA_HOME)$/;
const LABEL = "frontdesk.daemon";

interface Manager {
  path: string;
  text(command: string[], variables: [string, string][]): string;
  start: string[][];
  stop: string[];
}

const unitWord = (word: string): string => JSON.stringify(word).replaceAll("%", "%%");
const systemd = (path: string): Manager => ({
  path,
  text: (command, variables) => `[Unit]
Description=Frontdesk daemon

[Service]
ExecStart=${command.map(unitWord).join(" ").replaceAll("$", "$$$$")}
${variables.map(([name, value]) => `Environment=${unitWord(`${name}=${value}`)}`).join("\n")}
Restart=on-failure
RestartSec=5
RestartPreventExitStatus=${DO_NOT_RESTART}

[Install]
WantedBy=default.target
`,
  start: [["daemon-reload"], ["enable", "frontdesk"], ["restart", "frontdesk"]].map((args) => [
    "systemctl",
    "--user",
    ...args,
  ]),
  stop: ["systemctl", "--user", "disable", "--now", "frontdesk"],
});

const xml = (tag: string, text: string): string =>
  `<${tag}>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</${tag}>`;
const launchd = (path: string): Manager => ({
  path,
  text: (command, variables) => `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0"><dict>
<key>Label</key>${xml("string", LABEL)}
<key>ProgramArguments</key><array>${command.map((word) => xml("string", word)).join("")}</array>
<key>EnvironmentVariables</key><dict>${variables.map(([name, value]) => xml("key", name) + xml("string", value)).join("")}</dict>
<key>RunAtLoad</key><true/>
<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
<key>StandardOutPath</key>${xml("string", inHome("daemon.log"))}
<key>StandardErrorPath</key>${xml("string", inHome("daemon.log"))}
</dict></plist>
`,
  start: [["launchctl", "bootstrap", `gui/${process.getuid?.()}`, path]],
  stop: ["launchctl", "bootout", `gui/${process.getuid?.()}/${LABEL}`],
});

function succeeds([program = "", ...args]: string[], stdio: "inherit" | "ignore"): boolean {
  try {
    execFileSync(program, args, { stdio });
    return true;
  } catch {
    return false;
  }
}

export function service([verb]: string[]): void {
  if (verb !== "install" && verb !== "uninstall") throw new Error("Usage: frontdesk service install|uninstall");
  const { path, text, start, stop } =
    process.platform === "darwin"
      ? launchd(join(homedir(), `Library/LaunchAgents/${LABEL}.plist`))
      : systemd(join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "systemd/user/frontdesk.service"));
  if (verb === "install") requirePairing();
  succeeds(stop, "ignore");
  rmSync(path, { force: true });
  if (verb === "uninstall") return void console.log("The service is removed.");
  const variables = Object.entries(process.env).filter(([name]) => CARRIED.test(name)) as [string, string][];
  mkdirSync(dirname(path), { recursive: true });
  const command = [process.execPath, realpathSync(process.argv[1] as string), "run"];
  writeFileSync(path, text(command, [...variables, ["FRONTDESK_HOME", HOME]]), { mode: 0o600 });
  const failed = start.find((each) => !succeeds(each, "inherit"));
  if (failed)
    throw new Error(`Wrote ${path}, but \`${failed.join(" ")}\` failed. \`frontdesk run\` needs no service manager.`);
  console.log(`The daemon runs, and will at each login (${path}).`);
}

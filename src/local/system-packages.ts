import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline/promises";
import { installCommand, missingPackages } from "../../agent-daemon/src/system.ts";

const BROWSERS = [
  "/usr/bin/chromium",
  "/usr/bin/google-chrome",
  "/usr/bin/chromium-browser",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

/** The Chromium that the panel's tests drive. */
export const browserPath = (): string | undefined => process.env.CHROMIUM ?? BROWSERS.find(existsSync);

/** Installs what is missing, asking first on a terminal. Resolves to whether all is there. */
async function ensure(findMissing: () => string[], need: string, otherwise: string): Promise<boolean> {
  const missing = findMissing();
  if (missing.length === 0) return true;
  const [program, ...args] = installCommand(missing) ?? [];
  console.log(`${need} ${missing.join(", ")}.`);
  if (program && (await agrees(`Run \`${[program, ...args].join(" ")}\`? [Y/n] `)))
    spawnSync(program, args, { stdio: "inherit" });
  const isComplete = findMissing().length === 0;
  if (!isComplete) console.log(`Install ${missing.join(", ")} and start again. ${otherwise}`);
  return isComplete;
}

export const ensureSystemPackages = (): Promise<boolean> =>
  ensure(missingPackages, "Commands run in a sandbox, which needs", "Until then no command will run.");

const ensureBrowser = (): Promise<boolean> =>
  ensure(() => (browserPath() ? [] : ["chromium"]), "The panel's tests need", "Or set CHROMIUM to a browser's path.");

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question(question);
  terminal.close();
  return !/^n/i.test(answer.trim());
}

if (import.meta.main) {
  const isComplete = (await ensureSystemPackages()) && (!process.argv.includes("--browser") || (await ensureBrowser()));
  if (!isComplete) process.exitCode = 1;
}

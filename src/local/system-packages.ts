import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline/promises";
import { installCommand, missingPackages } from "../../agent-daemon/src/system.ts";

/** Installs what the sandbox needs, asking first on a terminal. Resolves to whether all is there. */
export async function ensureSystemPackages(): Promise<boolean> {
  const missing = missingPackages();
  if (missing.length === 0) return true;
  const [program, ...args] = installCommand(missing) ?? [];
  console.log(`Commands run in a sandbox, which needs ${missing.join(", ")}.`);
  if (program && (await agrees(`Run \`${[program, ...args].join(" ")}\`? [Y/n] `)))
    spawnSync(program, args, { stdio: "inherit" });
  const isComplete = missingPackages().length === 0;
  if (!isComplete) console.log(`Install ${missing.join(", ")} and start again. Until then no command will run.`);
  return isComplete;
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface(process.stdin, process.stdout);
  const answer = await terminal.question(question);
  terminal.close();
  return !/^n/i.test(answer.trim());
}

if (import.meta.main && !(await ensureSystemPackages())) process.exitCode = 1;

/** The folder in which the daemon keeps everything. No sandbox can read it, but for its own workspace. */
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as z from "zod";
import { Paired } from "../../src/protocol/frames.ts";

const chosen = process.env.FRONTDESK_HOME || join(homedir(), ".frontdesk");
mkdirSync(chosen, { recursive: true, mode: 0o700 });

export const HOME = realpathSync(chosen);
export const inHome = (...parts: string[]): string => join(HOME, ...parts);

/** Undefined when there is no such file. An error names the file and the place in it. */
export function readJson<T>(path: string, schema: z.ZodType<T>): T | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return schema.parse(JSON.parse(new TextDecoder().decode(readFileSync(path))));
  } catch (error) {
    throw new Error(`${path}: ${error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message}`);
  }
}

export function writeJson(path: string, value: object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

const Pairing = Paired.extend({ url: z.url() });
export type Pairing = z.infer<typeof Pairing>;
export const PAIRING = inHome("machine.json");

export const readPairing = (): Pairing | undefined => readJson(PAIRING, Pairing);

export function requirePairing(): Pairing {
  const pairing = readPairing();
  if (!pairing) throw new Error("This machine is not paired. Say /pair to Frontdesk in a direct message.");
  return pairing;
}

/** The folder in which a local run keeps everything. */
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export function readJson<T extends object>(path: string): Partial<T> {
  try {
    return existsSync(path) ? JSON.parse(new TextDecoder().decode(readFileSync(path))) : {};
  } catch (error) {
    throw new Error(`${path}: ${(error as Error).message}`);
  }
}

export const writeJson = (path: string, value: object): void =>
  writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });

/** Made on the first start, and used wherever the environment has none. */
export function secretsIn(state: string): { ADMIN_TOKEN: string; FRONTDESK_SECRET: string } {
  mkdirSync(state, { recursive: true, mode: 0o700 });
  const path = join(state, "secrets.json");
  const random = (): string => randomBytes(24).toString("hex");
  const secrets = { ADMIN_TOKEN: random(), FRONTDESK_SECRET: random(), ...readJson(path) };
  if (!existsSync(path)) writeJson(path, secrets);
  return secrets;
}

/** Git outside the sandbox. It runs in mirrors and in the owner's checkouts, and never in a workspace. */
import { execFile } from "node:child_process";

const TIMEOUT_MS = 3600_000;
const MAX_OUTPUT_BYTES = 1024 * 1024;

export type GitConfig = Record<string, string>;

/** Settings as variables, which keeps a credential off the command line. */
export const configVariables = (config: GitConfig): Record<string, string> =>
  Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(Object.keys(config).length)],
    ...Object.entries(config).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);

/** The owner's own credentials are never offered, and objects that workspaces borrow are never collected. */
const ALWAYS: GitConfig = {
  "credential.helper": "",
  "gc.auto": "0",
  "maintenance.auto": "false",
  "http.followRedirects": "false",
};

export function git(folder: string, args: string[], config: GitConfig = {}, variables: object = {}): Promise<string> {
  const inherited = Object.entries(process.env).filter(([name]) => !/^GIT_(?!SSL_)|ASKPASS/.test(name));
  const env = {
    ...Object.fromEntries(inherited),
    GIT_TERMINAL_PROMPT: "0",
    ...configVariables({ ...ALWAYS, ...config }),
    ...variables,
  };
  return new Promise((resolve, reject) =>
    execFile(
      "git",
      ["-C", folder, ...args],
      { env, timeout: TIMEOUT_MS, maxBuffer: MAX_OUTPUT_BYTES },
      (error, stdout, stderr) =>
        error ? reject(new Error(stderr.trim() || error.message)) : resolve(stdout.trimEnd()),
    ),
  );
}

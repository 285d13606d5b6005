import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { lendable } from "../checkouts.ts";
import { describeCheckout, registryOf } from "../discover.ts";
import {
  POLICY,
  type Policy,
  type RepositoryPolicy,
  readPolicy,
  storeSecret,
  useRegistry,
  writePolicy,
} from "../policy.ts";

const USAGE = `Usage: frontdesk allow WHAT ... [--remove]

  repo owner/name | owner/* | FOLDER   a repository; with a folder, also its checkout
  setup owner/name COMMAND             run once in each new workspace, such as 'npm ci'
  file owner/name FILE                 copy an ignored file from the checkout; commands can read it
  host HOST                            such as git.example.com or *.example.com:443
  port PORT                            a port of this machine, such as a database's
  path PATH                            a file or folder, read-only
  secret NAME HOST...                  usable with those hosts, and never seen; the value is read from stdin
  registry URL [@SCOPE]                a private npm registry; its token is read from stdin
  mcp NAME -- COMMAND...               an MCP server on stdio, started inside a Ticket's sandbox
  agent NAME -- COMMAND...             a coding agent that speaks ACP, likewise
  label LABEL                          lets people ask for this kind of machine`;

const toggled = <T>(list: T[], item: T, isOn: boolean): T[] => [
  ...list.filter((each) => each !== item),
  ...(isOn ? [item] : []),
];

function entryOf({ repositories }: Policy, name: string): RepositoryPolicy {
  const entry = repositories[name.toLowerCase()];
  if (!entry) throw new Error(`Allow the repository first: frontdesk allow repo ${name}`);
  return entry;
}

async function readSecret(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).trim();
  process.stdout.write(`The value of ${name}: `);
  const terminal = createInterface({
    input: process.stdin,
    output: new Writable({ write: (_, __, done) => done() }),
    terminal: true,
  });
  const value = await terminal.question("");
  terminal.close();
  console.log();
  return value.trim();
}

type Change = (policy: Policy, first: string, rest: string[], isOn: boolean) => void | Promise<void>;

const program =
  (kind: "mcp" | "agents"): Change =>
  (policy, name, command, isOn) => {
    if (isOn && command.length === 0) throw new Error(USAGE);
    if (isOn) policy[kind][name] = { ...policy[kind][name], command };
    else delete policy[kind][name];
  };

const CHANGES: Record<string, Change> = {
  mcp: program("mcp"),
  agent: program("agents"),
  async repo(policy, typed, _, isOn) {
    const found = existsSync(typed) ? await describeCheckout(resolve(typed)) : undefined;
    if (!found && /^[./]/.test(typed)) throw new Error(`${typed} is not a checkout with a remote called origin.`);
    const name = found?.repository ?? typed.toLowerCase().replace(/^https:\/\/[^/]+\/|\.git$/g, "");
    if (isOn) policy.repositories[name] = { ...policy.repositories[name], ...(found && { checkout: found.checkout }) };
    else delete policy.repositories[name];
  },
  setup(policy, name, command, isOn) {
    if (isOn && command.length === 0) throw new Error(USAGE);
    entryOf(policy, name).setup = isOn ? command.join(" ") : undefined;
  },
  file(policy, name, [file], isOn) {
    const entry = entryOf(policy, name);
    if (!file) throw new Error(USAGE);
    if (!entry.checkout) throw new Error("Name the checkout first: frontdesk allow repo FOLDER");
    if (isOn && lendable(entry.checkout, [file]).length === 0)
      throw new Error(`${file} is not a file in ${entry.checkout}.`);
    entry.files = toggled(entry.files ?? [], file, isOn);
  },
  host(policy, host, _, isOn) {
    policy.hosts = toggled(policy.hosts, host.toLowerCase().replace(/^https?:\/\/|\/.*$/g, ""), isOn);
  },
  port(policy, port, _, isOn) {
    policy.ports = toggled(policy.ports, Number(port), isOn);
  },
  path(policy, path, _, isOn) {
    policy.paths = toggled(policy.paths, resolve(path), isOn);
  },
  label(policy, label, _, isOn) {
    policy.labels = toggled(policy.labels, label, isOn);
  },
  async registry(policy, url, [scope], isOn) {
    if (!isOn) throw new Error(`Remove its host, secret and npmrc lines in ${POLICY}.`);
    if (!URL.canParse(url) || !url.startsWith("https://") || !/^(@[\w.-]+)?$/.test(scope ?? "")) throw new Error(USAGE);
    const { host, pathname } = new URL(url.replace(/\/?$/, "/"));
    const line = `${scope ? `${scope}:` : ""}registry=https://${host}${pathname}`;
    useRegistry(policy, registryOf(host, [line], `//${host}${pathname}:_authToken`, await readSecret("its token")));
  },
  async secret(policy, name, hosts, isOn) {
    if (isOn && hosts.length === 0) throw new Error(USAGE);
    const value = isOn ? await readSecret(name) : "";
    if (isOn && !value) throw new Error("The value is empty.");
    storeSecret(name, value);
    if (isOn) policy.secrets[name] = { ...policy.secrets[name], hosts };
    else delete policy.secrets[name];
  },
};

export async function allow(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({ args, options: { remove: { type: "boolean" } }, allowPositionals: true });
  const [what = "", first, ...rest] = positionals;
  if (!first || !Object.hasOwn(CHANGES, what)) throw new Error(USAGE);
  const policy = readPolicy();
  const takesOne = ["repo", "host", "port", "path", "label"].includes(what);
  for (const item of takesOne ? [first, ...rest] : [first]) await CHANGES[what]?.(policy, item, rest, !values.remove);
  writePolicy(policy);
  console.log(`Saved in ${POLICY}. A running daemon takes it up by itself.`);
}

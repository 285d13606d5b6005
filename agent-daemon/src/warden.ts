/**
 * One sandbox's process on the outside. It holds the proxy and the secrets, and starts the runner within. The runner
 * inherits its stdin and stdout, so jobs do not pass through here.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { SandboxManager, type SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import type { Rules } from "./rules.ts";

const RUNNER = fileURLToPath(new URL("runner/index.mjs", import.meta.url));
/** The library makes these writable for every sandbox, which would join one Ticket's to another's. */
const SHARED_TEMPORARY = ["/tmp/claude", "/private/tmp/claude"];

const literally = (paths: string[]) => paths.map((path) => ({ path, literal: true as const }));
const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

const nameOf = (host: string): string => host.replace(/:\d+$/, "");
const covers = (pattern: string, name: string): boolean =>
  pattern === name || (pattern.startsWith("*.") && name.endsWith(pattern.slice(1)));

/** The library swaps a secret in by name alone, so a name's other ports are closed to HTTPS. */
function isOtherPort({ protocol, hostname, port }: URL, hosts: string[]): boolean {
  const named = hosts.filter((host) => covers(nameOf(host), hostname));
  return (
    protocol === "https:" &&
    named.length > 0 &&
    named.every((host) => host !== nameOf(host) && !host.endsWith(`:${port || 443}`))
  );
}

/** The proxy opens TLS only to the hosts that a secret is bound to. */
function configOf({ hidden, readable, writable, hosts, ports, secrets }: Rules): SandboxRuntimeConfig {
  const allowedDomains = [...hosts, ...ports];
  const bound = secrets.flatMap((secret) => secret.hosts.map(nameOf));
  const own = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getMitmCA()?.trustBundlePath];
  const tlsTerminate = {
    excludeDomains: allowedDomains
      .map(nameOf)
      .filter((name) => !bound.some((each) => covers(each, name) || covers(name, each))),
    extraCaCertPaths: [process.env.NODE_EXTRA_CA_CERTS, process.env.SSL_CERT_FILE].flatMap((path) => path || []),
  };
  return {
    // The socket filter is not used (see below). Without a path, each start would search for it with npm.
    seccomp: { applyPath: "/bin/false" },
    javaAgentJarPath: join(dirname(RUNNER), "proxy-agent.jar"),
    filesystem: {
      denyRead: literally([...hidden, ...SHARED_TEMPORARY]),
      allowRead: literally([
        ...readable,
        ...writable,
        process.execPath,
        dirname(RUNNER),
        ...own.flatMap((path) => path ?? []),
      ]),
      allowWrite: literally(writable),
      denyWrite: literally(SHARED_TEMPORARY),
    },
    network: {
      allowedDomains,
      deniedDomains: [],
      allowLocalBinding: true,
      // Test runners talk over sockets of their own. On Linux, those of the machine are hidden by path instead.
      allowAllUnixSockets: process.platform === "linux",
      allowUnixSockets: writable,
      ...(secrets.length > 0 && {
        tlsTerminate,
        filterRequest: async ({ url }) =>
          secrets.some((secret) => isOtherPort(new URL(url), secret.hosts))
            ? { action: "deny", reason: "a secret is bound to another port of this host" }
            : { action: "allow" },
      }),
    },
    credentials: {
      envVars: secrets.map(({ name, hosts }) => ({
        name,
        mode: "mask",
        injectHosts: hosts.map(nameOf),
      })),
    },
  };
}

async function commandFor(rules: Rules): Promise<string[]> {
  if (!rules.isSandboxed) return [process.execPath, RUNNER];
  for (const { name, value } of rules.secrets) process.env[name] = value;
  await SandboxManager.initialize(configOf(rules), async ({ host, port }) => {
    process.send?.({ host, port });
    return { allow: false, reason: "this machine's policy does not list the host" };
  });
  // The proxy's socket and certificates exist only now.
  SandboxManager.updateConfig(configOf(rules));
  process.on("message", (changed: Rules) => SandboxManager.updateConfig(configOf(changed)));
  return (
    await SandboxManager.wrapWithSandboxArgv(
      `exec ${quoted(process.execPath)} --max-semi-space-size=2 ${quoted(RUNNER)}`,
    )
  ).argv;
}

function leave(): void {
  rmSync(process.cwd(), { recursive: true, force: true });
  process.kill(-process.pid, "SIGKILL");
}

process.on("disconnect", leave);
const [rules] = (await once(process, "message")) as [Rules];
const [program = "", ...args] = await commandFor(rules);
// A top-level bash whose stdin is a socket takes itself for a remote shell, and would read the owner's .bashrc.
const env = { ...rules.env, SHLVL: "1" };
spawn(program, args, { env, cwd: rules.writable[0], stdio: "inherit", detached: true }).on("exit", leave);

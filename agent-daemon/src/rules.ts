/** Turns the policy into one sandbox's rules. */
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { offers } from "../../src/protocol/frames.ts";
import { HOME } from "./home.ts";
import { isWithin, type Policy, secretValues } from "./policy.ts";

const REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io"],
  ...["pypi.org", "files.pythonhosted.org", "conda.anaconda.org"],
  ...["index.crates.io", "static.crates.io", "static.rust-lang.org", "proxy.golang.org", "sum.golang.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "services.gradle.org"],
  ...["rubygems.org", "index.rubygems.org", "repo.packagist.org", "api.nuget.org", "repo.hex.pm", "pub.dev"],
].map((host) => `${host}:443`);

/** On Linux every other folder of the root is hidden. */
const SYSTEM = /^(bin|sbin|lib(32|64|x32)?|usr|etc|opt|nix|snap|proc|dev|sys)$/;
const PRIVATE_ON_LINUX = ["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/ssh", "/etc/ssl/private"];
const PRIVATE_ON_MACOS = ["/Users", "/Volumes", "/private/tmp", "/private/var/root"];

/** Programs, without the credentials that some of their managers keep next to them. */
const TOOLCHAINS = [
  ...[
    ".nvm/versions",
    ".volta",
    ".fnm",
    ".bun/bin",
    ".deno/bin",
    ".pyenv",
    ".rbenv",
    ".rustup",
    ".cargo/bin",
    "go/bin",
  ],
  ...[".asdf", ".sdkman/candidates", "miniconda3", "miniforge3", "anaconda3", ".local/bin", ".npm-global"],
  ...["mise", "fnm", "pnpm", "pipx", "uv/python", "uv/tools"].map((name) => `.local/share/${name}`),
];
/** Where a manager looks for its programs, as HOME is the workspace's own. */
const MANAGER_HOMES = {
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  RUSTUP_HOME: ".rustup",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
};
const INHERITED = /^(LANG|LC_\w+|TZ|USER|JAVA_HOME|GOROOT|DEVELOPER_DIR|(PYENV|RBENV)_VERSION)$/;
const CERTIFICATES = /^(SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|GIT_SSL_CAINFO|(CURL|REQUESTS)_CA_BUNDLE|PIP_CERT)$/;

export interface Rules {
  isSandboxed: boolean;
  hidden: string[];
  readable: string[];
  writable: string[];
  hosts: string[];
  /** Ports of this machine, each as the `host:port` that the proxy is asked for. */
  ports: string[];
  secrets: { name: string; value: string; hosts: string[] }[];
  env: NodeJS.ProcessEnv;
}

/** The sockets that programs outside listen on. A folder that is only readable would still let them be reached. */
const hostSockets = (): string[] => readFileSync("/proc/net/unix", "utf8").match(/(?<= )\/.+$/gm) ?? [];

function hiddenPaths(policy: Policy, readable: string[]): string[] {
  const checkouts = Object.values(policy.repositories).flatMap(({ checkout }) => checkout ?? []);
  const own = [homedir(), HOME, tmpdir(), ...checkouts, ...policy.hidden];
  if (process.platform !== "linux") return [...PRIVATE_ON_MACOS, ...own];
  const roots = readdirSync("/").flatMap((name) => (SYSTEM.test(name) ? [] : [`/${name}`]));
  const isExposed = (path: string): boolean =>
    readable.some((folder) => isWithin(path, folder)) || !roots.some((root) => isWithin(path, root));
  return [...roots, ...[...PRIVATE_ON_LINUX, ...own, ...hostSockets()].filter(isExposed)].filter(existsSync);
}

/** Code from a fork reaches the public registries and nothing of the owner's. */
export function rulesFor(policy: Policy, repositories: string[], isTrusted: boolean): Rules {
  const inHomeFolder = (path: string): string => join(homedir(), path);
  const values = secretValues(policy);
  const secrets = Object.entries(policy.secrets).flatMap(([name, { hosts, repositories: only }]) => {
    const value = values[name];
    const applies = !only || (repositories.length > 0 && repositories.every((each) => offers(only, each)));
    return value && applies && isTrusted && policy.sandbox ? [{ name, value, hosts }] : [];
  });
  const managers = Object.entries(MANAGER_HOMES).map(
    ([name, path]) => [name, process.env[name] ?? inHomeFolder(path)] as const,
  );
  const readable = [
    ...TOOLCHAINS.map(inHomeFolder),
    ...managers.map(([, path]) => path),
    "/home/linuxbrew",
    ...Object.entries(process.env).flatMap(([name, path = ""]) => (CERTIFICATES.test(name) ? path : [])),
    ...(isTrusted ? policy.paths : []),
  ].filter(existsSync);
  const hosts = [...policy.hosts, ...secrets.flatMap((secret) => secret.hosts)];
  const named = hosts.filter((host) => /^(localhost|127\.0\.0\.1):\d+$/.test(host));
  // The proxy waits for a TLS greeting on a name that has a secret, which a database would never get past.
  const loopback = secrets.some((secret) => secret.hosts.some((host) => host.startsWith("localhost")))
    ? "127.0.0.1"
    : "localhost";
  return {
    isSandboxed: policy.sandbox,
    hidden: hiddenPaths(policy, readable),
    readable,
    writable: [],
    hosts: [...(policy.registries ? REGISTRIES : []), ...(isTrusted ? hosts : [])],
    ports: isTrusted ? [...policy.ports.map((port) => `${loopback}:${port}`), ...named] : [],
    secrets,
    env: {
      ...Object.fromEntries(
        Object.entries(process.env).filter(([name]) => INHERITED.test(name) || CERTIFICATES.test(name)),
      ),
      // Some managers put links on the PATH, from folders that are hidden.
      PATH: process.env.PATH?.split(delimiter)
        .map((folder) => (existsSync(folder) ? realpathSync(folder) : folder))
        .join(delimiter),
      ...Object.fromEntries(managers.filter(([, path]) => existsSync(path))),
      ...(isTrusted && policy.env),
    },
  };
}

/** Looks around the machine for what a first policy should hold. It changes nothing. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { git } from "./git.ts";

const USUAL_FOLDERS = /^(src|code|dev|developer|projects?|work(space)?|repos|git(hub)?)$/i;
const MAX_DEPTH = 3;
const MAX_CHECKOUTS = 100;

export interface Found {
  repository: string;
  checkout: string;
  /** Ignored files that tests may need. */
  envFiles: string[];
}

export interface Registry {
  host: string;
  /** Lines for the sandbox's `.npmrc`, where the token is a variable. */
  npmrc: string[];
  secret?: { name: string; value: string };
}

function subfolders(folder: string): string[] {
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    return entries
      .filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}

function checkoutsUnder(folder: string, depth: number): string[] {
  if (existsSync(join(folder, ".git"))) return [folder];
  return depth === 0 ? [] : subfolders(folder).flatMap((inner) => checkoutsUnder(inner, depth - 1));
}

/** Undefined for a folder that is no checkout with an origin. */
export async function describeCheckout(folder: string): Promise<Found | undefined> {
  const [checkout, origin] = await Promise.all(
    [
      ["rev-parse", "--show-toplevel"],
      ["remote", "get-url", "origin"],
    ].map((args) => git(folder, args).catch(() => "")),
  );
  const repository = origin?.toLowerCase().match(/^\S+[:@]\S*[:/]([\w-]+\/[\w.-]+?)(\.git)?\/?$/)?.[1];
  if (!checkout || !repository) return undefined;
  const candidates = readdirSync(checkout, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^\.env\b/.test(entry.name),
  );
  const ignored = await git(checkout, ["check-ignore", "--", ...candidates.map(({ name }) => name)]).catch(() => "");
  return { repository, checkout, envFiles: ignored.split("\n").filter(Boolean) };
}

/** The current folder's comes first. */
export async function findCheckouts(): Promise<Found[]> {
  const folders = subfolders(homedir()).flatMap((folder) =>
    checkoutsUnder(folder, USUAL_FOLDERS.test(basename(folder)) ? MAX_DEPTH : 0),
  );
  const all = await Promise.all([process.cwd(), ...folders.slice(0, MAX_CHECKOUTS)].map(describeCheckout));
  const found = all.flatMap((each) => each ?? []);
  return found.filter((each) => each === found.find(({ repository }) => repository === each.repository));
}

/** The private registries in `~/.npmrc`. The public one's token can publish, so it is left alone. */
export function findRegistries(): Registry[] {
  const path = join(homedir(), ".npmrc");
  const lines = existsSync(path)
    ? readFileSync(path, "utf8")
        .split("\n")
        .map((line) => line.trim())
    : [];
  const settings = lines.flatMap((line) => {
    const host = line.match(/^(?:@[\w.-]+:)?registry\s*=\s*"?https:\/\/([\w.:-]+)(?:[/"]|$)/)?.[1];
    return host && host !== "registry.npmjs.org" ? [{ host, line }] : [];
  });
  return [...new Set(settings.map(({ host }) => host))].map((host) => {
    const npmrc = settings.filter((each) => each.host === host).map(({ line }) => line);
    const [, key, typed] =
      lines
        .find((line) => line.startsWith(`//${host}/`) && line.includes(":_authToken"))
        ?.match(/^(\S+?)\s*=\s*"?([^"]+)/) ?? [];
    const value = typed?.replace(/\$\{(\w+)\}/, (_, variable) => process.env[variable] ?? "");
    return registryOf(host, npmrc, key, value);
  });
}

export function registryOf(host: string, npmrc: string[], tokenKey?: string, token?: string): Registry {
  const name = `NPM_TOKEN_${host.replace(/\W/g, "_").toUpperCase()}`;
  return token
    ? { host, npmrc: [...npmrc, `${tokenKey}=\${${name}}`], secret: { name, value: token } }
    : { host, npmrc };
}

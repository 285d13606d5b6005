/** What passes between the owner's checkout and a workspace. The checkout's files and index never change. */
import {
  constants,
  copyFileSync,
  createWriteStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  rmSync,
  statSync,
} from "node:fs";
import { open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { git } from "./git.ts";
import { initBare } from "./mirrors.ts";

/** Fills `seed` with the checkout's HEAD as `repository`, and with what is uncommitted as `changes.patch`. */
export async function snapshot(checkout: string, mirror: string, seed: string): Promise<void> {
  const repository = join(seed, "repository");
  await initBare(repository, mirror);
  await git(repository, ["fetch", "-q", "--no-tags", "--update-shallow", checkout, "+HEAD:refs/heads/checkout"]);
  const [index = "", objects = ""] = (
    await git(checkout, ["rev-parse", "--git-path", "index", "--git-path", "objects"])
  )
    .split("\n")
    .map((path) => resolve(checkout, path));
  const aside = {
    GIT_INDEX_FILE: join(seed, "index"),
    GIT_OBJECT_DIRECTORY: join(repository, "objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: objects,
  };
  if (existsSync(index)) copyFileSync(index, aside.GIT_INDEX_FILE);
  await git(checkout, ["add", "--all"], { "core.splitIndex": "false" }, aside);
  await git(
    checkout,
    ["diff-index", "--cached", "--binary", `--output=${join(seed, "changes.patch")}`, "HEAD"],
    {},
    aside,
  );
  rmSync(aside.GIT_INDEX_FILE, { force: true });
}

export const lendable = (checkout: string, files: string[]): string[] =>
  files.filter((file) => statSync(join(checkout, file), { throwIfNoEntry: false })?.isFile());

/** Copies ignored files into the seed's `files`. */
export function lendFiles(checkout: string, files: string[], seed: string): void {
  for (const file of lendable(checkout, files)) {
    mkdirSync(dirname(join(seed, "files", file)), { recursive: true });
    copyFileSync(join(checkout, file), join(seed, "files", file));
  }
}

/** Makes or advances a branch of the checkout from a bundle that the sandbox wrote, and that may be anything. */
export async function deliver(bundle: string, mirror: string, checkout: string, branch: string): Promise<void> {
  const scratch = mkdtempSync(`${mirror}-delivery-`);
  try {
    const file = await open(bundle, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    if (!(await file.stat()).isFile())
      await file.close().then(() => Promise.reject(new Error("The bundle is no file.")));
    await pipeline(file.createReadStream(), createWriteStream(join(scratch, "bundle")));
    const repository = join(scratch, "repository");
    await initBare(repository, mirror);
    // Read as a bundle by name: `fetch` would also take the file for a pointer to another repository.
    const [commit = ""] = (await git(repository, ["bundle", "unbundle", join(scratch, "bundle")])).split(" ");
    await git(repository, ["update-ref", "refs/heads/delivery", commit]);
    const options = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
    await git(checkout, ["fetch", ...options, repository, `delivery:refs/heads/${branch}`], {
      "fetch.fsckObjects": "true",
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Reads guides from a mirror, where nothing that a Ticket does can change them. */
import { findGuides, GUIDE, SKILL } from "../../src/protocol/guides.ts";
import { type JobResult, MAX_RESULT_BYTES } from "../../src/protocol/jobs.ts";
import { git } from "./git.ts";

export async function show(
  mirror: string,
  { path, survey }: { path: string; survey?: boolean },
): Promise<Pick<JobResult, "output" | "guides">> {
  const ask = (...args: string[]): Promise<string> => git(mirror, args).catch(() => "");
  const read = (file: string): Promise<string> => ask("cat-file", "blob", `HEAD:${file}`);
  const find = async (): Promise<JobResult["guides"]> => {
    // Unlike ls-tree, grep takes patterns, so a large repository is not listed whole.
    const found = await ask("grep", "-lz", "-e", "", "HEAD", "--", `*/${GUIDE}`, `*/${SKILL}`);
    return findGuides(
      found.split("\0").map((name) => name.slice("HEAD:".length)),
      read,
    );
  };
  const [text, guides] = await Promise.all([read(path), survey ? find() : undefined]);
  return { output: text.slice(0, MAX_RESULT_BYTES), guides };
}

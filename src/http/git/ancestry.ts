import type { Command } from "./commands.ts";

const MAX_FORGE_QUESTIONS = 10;

/** True only on proof that `to` descends from `from`. The forge is asked about the commits that `parents` lacks. */
export async function isFastForward(
  { from, to }: Command,
  parents: Map<string, string[]>,
  isAncestor: (ancestor: string, commit: string) => Promise<boolean>,
): Promise<boolean> {
  const reached = new Set([to]);
  for (const commit of reached) for (const parent of parents.get(commit) ?? []) reached.add(parent);
  if (reached.has(from)) return true;
  const outside = [...reached].filter((commit) => !parents.has(commit));
  for (const commit of outside.slice(0, MAX_FORGE_QUESTIONS)) if (await isAncestor(from, commit)) return true;
  return false;
}

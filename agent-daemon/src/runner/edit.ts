import { isUtf8 } from "node:buffer";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { type Outcome, ok } from "./place.ts";

const MAX_EDITED_BYTES = 20 * 1024 * 1024;

const plainQuotes = (text: string): string => text.replace(/[‘’]/g, "'").replace(/[“”]/g, '"');

/** The text with plain quotes and without what ends a line unseen, and where each place in that is in the original. */
function loosened(text: string): { loose: string; original(index: number): number } {
  const cuts: { at: number; length: number }[] = [];
  let removed = 0;
  const loose = plainQuotes(text).replace(/(?<![ \t\r])[ \t\r]+(?=\n)/g, ({ length }, index) => {
    cuts.push({ at: index - removed, length });
    removed += length;
    return "";
  });
  return { loose, original: (index) => cuts.reduce((sum, { at, length }) => (at < index ? sum + length : sum), index) };
}

function onlyIndex(text: string, sought: string): number {
  const index = text.indexOf(sought);
  if (index >= 0 && text.includes(sought, index + 1))
    throw new Error("`old` matches several places. Give more of what is around it.");
  return index;
}

/** Changes the one span that matches, and nothing outside it. */
export function replaceOnce(text: string, old: string, replacement: string): string {
  const usesCrlf = /^[^\n]*\r\n/.test(text);
  const withEnds = (part: string): string => (usesCrlf ? part.replace(/\r?\n/g, "\r\n") : part);
  let start = onlyIndex(text, withEnds(old));
  let end = start + withEnds(old).length;
  if (start < 0) {
    const { loose, original } = loosened(text);
    const sought = loosened(old.replace(/^\uFEFF/, "")).loose;
    const index = onlyIndex(loose, sought);
    if (index < 0) throw new Error("`old` matches nothing. Read the file again, and copy it exactly.");
    [start, end] = [original(index), original(index + sought.length)];
  }
  return text.slice(0, start) + withEnds(replacement) + text.slice(end);
}

export function edit({ path, old, new: replacement }: { path: string; old: string; new: string }): Outcome {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MAX_EDITED_BYTES)
    throw new Error(`${path} is not a plain file of at most ${MAX_EDITED_BYTES} bytes.`);
  const bytes = readFileSync(path);
  if (!isUtf8(bytes)) throw new Error(`${path} is not UTF-8, so an edit would damage it. Use a command.`);
  writeFileSync(path, replaceOnce(bytes.toString(), old, replacement));
  return ok(`Edited ${path}.`);
}

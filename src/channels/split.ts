/** Room for the fence that closes a part. */
const MAX_FENCE_CHARS = 100;

/**
 * Cuts Markdown into parts that weigh at most `max`, between lines where it can, else between words. A code block that
 * is cut is closed, and opened again in the next part. `weigh` is the most that rendering can make of a text, and at
 * most eight for a character.
 */
export function splitMarkdown(text: string, max: number, weigh = (part: string): number => part.length): string[] {
  if (weigh(text) <= max) return [text];
  const most = Math.floor((max - 2 * MAX_FENCE_CHARS) / 8);
  const parts: string[] = [];
  let part = "";
  let weight = 0;
  let fence = "";
  for (const line of text.match(/[^\n]+\n?|\n/g) ?? []) {
    const isShort = weigh(line) <= max - 2 * MAX_FENCE_CHARS;
    for (const piece of isShort
      ? [line]
      : (line.match(new RegExp(`.{1,${most}}(?:\\s|$)|.{1,${most}}`, "gsu")) ?? [])) {
      if (weight + weigh(piece) > max - MAX_FENCE_CHARS) {
        parts.push(fence ? `${part.trimEnd()}\n${fence}` : part);
        part = fence && `${fence}\n`;
        weight = part.length;
      }
      part += piece;
      weight += weigh(piece);
    }
    const marker = /^(`{3,20}(?=[^`]*$)|~{3,20})/.exec(line)?.[1];
    if (marker && !fence) fence = marker;
    else if (marker?.startsWith(fence) && line.trim() === marker) fence = "";
  }
  return [...parts, part].filter((kept) => kept.trim() !== "");
}

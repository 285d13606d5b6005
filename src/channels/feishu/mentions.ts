import { Lexer, walkTokens } from "marked";
import type { Incoming } from "../../core/incoming.ts";

export const EVERYONE = "@_all";

export interface Mention {
  /** Its placeholder in the text, such as `@_user_1`. */
  key: string;
  id: string;
  name: string;
}

const PLACEHOLDER = /@_user_\d+|@_all\b/g;
/** Private-use characters, which Markdown leaves alone, around the number of one occurrence. */
const MARK = /([ \t]?)\uE000(\d+)\uE001/g;
const OPENING_MARK = /^\s*\uE000(\d+)\uE001[\s,:;，：；、]*/;

/** The code and quotations in a text. A line under a quotation is the sender's own, though Markdown joins the two. */
function borrowedWords(text: string): string {
  if (!/[`>]|~~~/.test(text)) return "";
  const found: string[] = [];
  walkTokens(Lexer.lex(text), (token) => {
    if (token.type === "codespan" || (token.type === "code" && token.codeBlockStyle !== "indented"))
      found.push(token.raw);
    if (token.type === "blockquote") found.push(...(token.raw.match(/^ *>.*/gm) ?? []));
  });
  return found.join("\n");
}

/** Turns placeholders into names, leaves out our own, and tells whom the sender's own words address. */
export function resolveMentions(text: string, mentions: Mention[], botId?: string): Pick<Incoming, "text" | "to"> {
  const known = [{ key: EVERYONE, id: "all", name: "all" }, ...mentions];
  const found: Mention[] = [];
  const marked = text.replace(/[\uE000\uE001]/g, "").replace(PLACEHOLDER, (key) => {
    const mention = known.find((candidate) => candidate.key === key);
    return mention ? `\uE000${found.push(mention) - 1}\uE001` : key;
  });
  if (found.length === 0) return { text };
  const borrowed = new Set([...borrowedWords(marked).matchAll(MARK)].map((match) => Number(match[2])));
  const own = found.filter((_, index) => !borrowed.has(index));
  const isUs = (index: string): boolean => !borrowed.has(Number(index)) && found[Number(index)]?.id === botId;
  return {
    text: marked
      .replace(OPENING_MARK, (opening, index) => (isUs(index) ? "" : opening))
      .replace(MARK, (_, space, index) => (isUs(index) ? "" : `${space}@${found[Number(index)]?.name}`))
      .trim(),
    to: own.some(({ id }) => id === botId) ? "us" : own.length > 0 ? "others" : undefined,
  };
}

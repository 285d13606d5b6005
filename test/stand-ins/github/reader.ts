/** What a comment shows and whom it notifies, judged by a Markdown parser that shares nothing with the product's. */
import { marked } from "marked";

const NAMED = { lt: "<", gt: ">", amp: "&", quot: '"', commat: "@" };

const decode = (html) =>
  html.replace(/&(?:#(\d{1,6})|#x([\da-f]{1,5})|(\w+));/gi, (whole, decimal, hex, name) =>
    name ? (NAMED[name] ?? whole) : String.fromCodePoint(decimal ?? Number.parseInt(hex, 16)),
  );

export function pingsOf(body) {
  const prose = marked.parse(body).replace(/<!--[\s\S]*?-->|<(code|pre|a)\b[\s\S]*?<\/\1>|<[^>]*>/g, " ");
  return [...decode(prose).matchAll(/(?<![\w/])@([a-z\d][a-z\d-]*(?:\/[\w-]+)?)/gi)].map(([, name]) => name);
}

/** Still Markdown, less what is invisible. */
export function shown(body) {
  const blocks = marked.lexer(body).map(({ type, raw }) => {
    if (type === "code") return raw;
    return raw.replace(/(`+)[\s\S]*?\1|<!--[\s\S]*?-->|&#?\w+;/g, (found, code) => {
      if (code) return found;
      return found.startsWith("<") ? "" : decode(found);
    });
  });
  return blocks.join("").replaceAll("\u200b", "").trim();
}

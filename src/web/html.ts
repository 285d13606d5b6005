import { decodeHTML } from "entities/decode";

const UNREAD = "script, style, noscript, template, svg, nav, iframe, select";
const BLOCKS = "title, p, div, br, hr, tr, pre, section, article, blockquote, dt, dd, ul, ol, table";
const OPENERS: Record<string, string> = {
  [BLOCKS]: "\n",
  li: "\n- ",
  "td, th": " | ",
  ...Object.fromEntries([1, 2, 3, 4, 5, 6].map((level) => [`h${level}`, `\n\n${"#".repeat(level)} `])),
};

/** A page's words, with its headings, lists and rows, and with code indented as it was. */
export async function htmlAsText(html: string): Promise<string> {
  const parts: string[] = [];
  const depth = { unread: 0, code: 0 };
  const within = (kind: keyof typeof depth): HTMLRewriterElementContentHandlers => ({
    element(element) {
      try {
        element.onEndTag(() => void depth[kind]--);
        depth[kind]++;
      } catch {
        // It closes itself, as in <svg/>.
      }
    },
  });
  const rewriter = new HTMLRewriter().on(UNREAD, within("unread")).on("pre", within("code"));
  for (const [selector, opener] of Object.entries(OPENERS))
    rewriter.on(selector, { element: () => void (depth.unread === 0 && parts.push(opener)) });
  rewriter.onDocument({
    text({ text }) {
      if (depth.unread > 0 || !text) return;
      const words = depth.code > 0 ? text : text.replace(/\s+/g, " ");
      const shown = depth.code === 0 && /\s$/.test(parts.at(-1)?.slice(-1) ?? " ") ? words.trimStart() : words;
      if (shown) parts.push(shown);
    },
  });
  await rewriter.transform(new Response(html)).arrayBuffer();
  const lines = decodeHTML(parts.join(""))
    .split("\n")
    .map((line) => line.trimEnd());
  return lines
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** From Slack's markup, in which people's own `<`, `>` and `&` are escaped, to Markdown. */
import type { Incoming } from "../../core/incoming.ts";
import type { Identity } from "./shapes.ts";

const CODE = /(```[\s\S]+?```|`[^`\n]+`)/;
/** Code, a quoted line, or `>>>`, which quotes all that follows. */
const NOT_OWN_WORDS = /(```[\s\S]+?```|`[^`\n]+`|^(?:&gt;){3}[\s\S]*|^(?:&gt;|>).*)/m;
const MENTION = /<(?:@|!(?:channel|here|everyone|subteam))/;
const EMPHASIS = /(?<![^\s(])([*~])([^\s*~](?:[^\n*~]*[^\s*~])?)\1(?![^\s).,:;!?])/g;
const ENTITIES: Record<string, string> = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

/** Changes what lies between the matches of `pattern`, whose one group is all of it. */
const between = (text: string, pattern: RegExp, change: (part: string) => string): string =>
  text
    .split(pattern)
    .map((part, index) => (index % 2 ? part : change(part)))
    .join("");

export const usersIn = (text: string): string[] => [...new Set(text.match(/(?<=<@)\w+/g))];

/** Whom the sender's own words name, and the text without our name. */
export function address(raw: string, us: Identity | undefined): Pick<Incoming, "text" | "to"> {
  const literal = (name: string): string => name.replace(/[^\w]/g, (sign) => (sign < "\x80" ? `\\${sign}` : sign));
  // A name typed without picking it from the list stays plain text.
  const typed = us?.user ? `|(?<![^\\s(])@${literal(us.user)}(?![\\w/-]|\\.\\w)` : "";
  const ours = us && new RegExp(`( ?)(?:<@${literal(us.user_id)}(?:\\|[^<>]*)?>${typed})([,:，：]?)( ?)`, "gi");
  let to: Incoming["to"];
  const text = between(raw.replaceAll("\u00a0", " "), NOT_OWN_WORDS, (words) => {
    if (MENTION.test(words)) to ??= "others";
    if (!ours) return words;
    return words.replace(ours, (_, before: string, mark: string, after: string, at: number) => {
      to = "us";
      const opensLine = !before && (at === 0 || words[at - 1] === "\n");
      return opensLine ? "" : mark + after;
    });
  });
  return { text: text.trim(), to };
}

function spell(inside: string, names: Map<string, string | undefined>, inCode: boolean): string {
  const [target = "", ...labels] = inside.split("|");
  const label = labels.join("|");
  const id = target.slice(1);
  if (target.startsWith("@")) return `@${names.get(id) || label || id}`;
  if (target.startsWith("#")) return `#${label || id}`;
  if (target.startsWith("!date")) return label;
  if (target.startsWith("!")) return `@${label.replace(/^@/, "") || id}`;
  // Slack makes a link of anything that looks like a host, such as setup.py.
  const wasTyped = [target, target.replace(/^\w+:(\/\/)?/, "")].includes(label);
  if (!label) return target;
  return wasTyped || inCode ? label : `[${label}](${target})`;
}

export function toMarkdown(text: string, names = new Map<string, string | undefined>()): string {
  const parts = text.split(CODE).map((part, index, all) => {
    const inCode = index % 2 === 1;
    const marked = inCode ? part : part.replace(EMPHASIS, "$1$1$2$1$1");
    const spelled = marked.replace(/<([^<>]+)>/g, (_, inside) => spell(inside, names, inCode));
    if (!inCode || !part.startsWith("```")) return spelled;
    const before = /[^\n]$/.test(all[index - 1] ?? "") ? "\n" : "";
    const after = /^[^\n]/.test(all[index + 1] ?? "") ? "\n" : "";
    return `${before}\`\`\`\n${spelled.slice(3, -3).replace(/^\n|\n$/g, "")}\n\`\`\`${after}`;
  });
  return parts.join("").replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity] ?? entity);
}

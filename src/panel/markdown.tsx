/** Markdown becomes elements, never HTML, so what people and models write cannot become part of the page. */
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";

const ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#39;": "'",
  "&nbsp;": "\u00a0",
};

/** A link that leaves the panel. Any address that is not for the web or mail is shown as text. */
export const Outside = ({
  href,
  class: name,
  children,
}: {
  href?: string;
  class?: string;
  children: ComponentChildren;
}): JSX.Element =>
  href && /^(https?:\/\/|mailto:)/i.test(href) ? (
    <a href={href} class={name} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : (
    <span>{children}</span>
  );

const all = (tokens: Token[] = []): ComponentChildren => tokens.map((token) => element(token as MarkedToken));

const row = (cells: Tokens.TableCell[], Cell: "th" | "td"): JSX.Element => (
  <tr>
    {cells.map(({ tokens }, index) => (
      <Cell key={index}>{all(tokens)}</Cell>
    ))}
  </tr>
);

function element(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "heading":
      return (
        <p>
          <strong>{all(token.tokens)}</strong>
        </p>
      );
    case "strong":
    case "em":
    case "del":
    case "blockquote":
      return <token.type>{all(token.tokens)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "code":
      return <pre>{token.text}</pre>;
    case "codespan":
      return <code>{token.text}</code>;
    // Loading an image would tell its host who is reading.
    case "image":
      return <Outside href={token.href}>{token.text || token.href}</Outside>;
    case "link":
      return <Outside href={token.href}>{all(token.tokens)}</Outside>;
    case "list":
      return token.ordered ? <ol start={token.start || 1}>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>;
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return (
        <table>
          <thead>{row(token.header, "th")}</thead>
          <tbody>{token.rows.map((cells) => row(cells, "td"))}</tbody>
        </table>
      );
    case "text":
      return token.tokens ? all(token.tokens) : token.raw.replace(/&#?\w+;/g, (entity) => ENTITIES[entity] ?? entity);
    case "escape":
      return token.text;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const content = useMemo(() => {
    try {
      return all(Lexer.lex(text, { gfm: true, breaks: true }));
    } catch {
      // Quotes nested thousands deep overflow the stack.
      return text;
    }
  }, [text]);
  return <div class="prose">{content}</div>;
}

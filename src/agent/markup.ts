/** How outside text is framed for a model, so that it can never pass for the frame. */

const TAGS = [
  "trigger",
  "context",
  "board",
  "message",
  "overheard",
  "event",
  "quoted",
  "ticket",
  "guide",
  "summary",
] as const;
const LOOKS_LIKE_TAG = new RegExp(`<(?=\\s*/?\\s*(?:${TAGS.join("|")})\\b)`, "gi");

export type Tag = (typeof TAGS)[number];
export type Attributes = Record<string, string | number | false | null | undefined>;

export const asText = (text: string): string => text.replace(LOOKS_LIKE_TAG, "&lt;").toWellFormed();

export function tag(name: Tag, attributes: Attributes, text: string): string {
  const pairs = Object.entries(attributes).flatMap(([key, value]) =>
    value
      ? [
          ` ${key}="${String(value)
            .replace(/["<>\s]+/g, " ")
            .slice(0, 200)
            .toWellFormed()}"`,
        ]
      : [],
  );
  return `<${name}${pairs.join("")}>${asText(text)}</${name}>`;
}

/** Long text keeps its start and end. With an id, it says how to read the middle. */
export function spill(text: string, maxChars: number, id?: string): string {
  if (text.length <= maxChars) return text;
  const head = Math.floor(maxChars * 0.7);
  const how = id ? `: recall {"id":"${id}","from":${head}}` : "";
  return `${text.slice(0, head)}\n[${text.length - maxChars} characters left out${how}]\n${text.slice(head - maxChars)}`.toWellFormed();
}

export function firstWords(text: string, maxChars = 120): string {
  const line = text
    .slice(0, maxChars * 4)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > maxChars ? `${line.slice(0, maxChars).toWellFormed()}…` : line;
}

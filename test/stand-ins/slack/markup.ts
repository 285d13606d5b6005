/** What Slack's composer and its clients make of text. */
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };

export const typed = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** Anything in angle brackets is markup, so what a sender forgot to escape is lost. */
export const shown = (text) =>
  text
    .replace(
      /<([^<>]*)>/g,
      (_, inside) => inside.split("|")[1] ?? (/^(https?:|mailto:|[@#!])/.test(inside) ? inside : ""),
    )
    .replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);

export function pingsOf({ text, parse, link_names }) {
  const linksNames = parse !== "none" || ["true", "1"].includes(link_names);
  return [...(text.match(/(?<=<)[@!][^<>|]+/g) ?? []), ...((linksNames && text.match(/(?<!\S)@[\w.-]+/g)) || [])];
}

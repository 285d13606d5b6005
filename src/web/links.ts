/** Which addresses may be fetched. */

/** Names that no public server has. */
const INNER_NAME = /(^|\.)(localhost|local|localdomain|internal|intranet|lan|home|corp|arpa)$/;
const TRAILING = /[.,;:!?)\]}*_~']$/;
/** No address ends in more punctuation than this. */
const MAX_TRAILING = 6;

/** Without its fragment, which is never sent. */
export function addressOf(text: string, base?: URL): URL | undefined {
  const url = URL.parse(text, base?.href) ?? undefined;
  if (url) url.hash = "";
  return url;
}

/** Where an address ends in prose is unsure, so each reading of it counts. */
export function linksIn(text: string): string[] {
  const written = text.match(/https?:\/\/(?:(?!\]\()[^\s<>"`|\u3000-\u303f\uff00-\uffef])+/gi) ?? [];
  const readings = written
    .flatMap((link) => [link, link.replace(/\P{ASCII}.*/u, "")])
    .flatMap((link) => {
      const shorter = [link];
      for (let rest = link; TRAILING.test(rest) && shorter.length <= MAX_TRAILING; shorter.push(rest))
        rest = rest.slice(0, -1);
      return shorter;
    });
  return [...new Set(readings)].flatMap((link) => addressOf(link)?.href ?? []);
}

/**
 * Why an address is not that of a public page, if that shows in the address itself. Public pages have names, so every
 * numeric address is refused; the URL parser has already turned each spelling of one into dotted or bracketed form.
 */
export function whyNotPublic({ protocol, username, password, hostname }: URL): string | undefined {
  if (protocol !== "http:" && protocol !== "https:") return "it is not an http or https address";
  if (username || password) return "it holds credentials";
  const name = hostname.replace(/\.+$/, "");
  const isPublic = name.includes(".") && !/^\[|^[\d.]+$/.test(name) && !INNER_NAME.test(name);
  return isPublic ? undefined : `${hostname} is not a public name`;
}

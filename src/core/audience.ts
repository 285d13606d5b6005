import type { Books } from "./books.ts";
import type { Source } from "./records.ts";

/** `public`, `team`, `guest:<source>@<epoch>`, `private:<source>@<epoch>` or `private:<person>`. */
export type Audience = string;

const NARROW_TO_WIDE = ["private", "team", "guest", "public"];

const width = (audience: Audience): number => NARROW_TO_WIDE.findIndex((kind) => audience.startsWith(kind));

export const widened = (before: Audience, now: Audience): boolean => width(now) > width(before);

/** What may be drawn on when writing for an audience. Windows, recall, search and `/status` all filter by this. */
export const drawsOn = (audience: Audience): Audience[] =>
  audience.startsWith("private") ? [audience, "team", "public"] : [...new Set([audience, "public"])];

export const drawnOnByAll = (audiences: Audience[]): Audience[] =>
  audiences.map(drawsOn).reduce((common, next) => common.filter((audience) => next.includes(audience)));

export const sourceOfRepository = (name: string): string => `github:${name}`;

export const repositoryOf = (source: string): string | undefined => source.match(/^github:(.+\/.+)$/)?.[1];

export function audienceOf(books: Books, source: Source): Audience {
  const { id, readers, epoch, personId } = source;
  if (readers === "public" || readers === "team") return readers;
  if (readers === "direct") return `private:${personId ?? id}`;
  const isTeams = source.team || books.policy.teamRepositories.includes(repositoryOf(id) ?? "");
  return readers === "guest" && isTeams ? "team" : `${readers}:${id}@${epoch}`;
}

export const audienceAt = (books: Books, source: string): Audience => audienceOf(books, books.must("sources", source));

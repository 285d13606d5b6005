import { type Books, refuse } from "./books.ts";
import type { Code } from "./records.ts";

export const CODE_MINUTES = 15;
const CODE_DIGITS = 16;

export function issueCode(books: Books, grants: Code["grants"], personId: string): string {
  const id = books.entropy.slice(0, CODE_DIGITS);
  books.put("codes", { id, grants, personId, expiresAt: books.now + CODE_MINUTES * 60_000 });
  return id.replace(/(.{4})(?!$)/g, "$1-");
}

export function redeemCode<G extends Code["grants"]>(books: Books, typed: string, grants: G[]): Code & { grants: G } {
  const code = books.get("codes", typed.toLowerCase().replace(/[^\da-f]/g, ""));
  if (!code || code.expiresAt <= books.now || !grants.includes(code.grants as G)) {
    refuse(`That code is wrong, used, or more than ${CODE_MINUTES} minutes old. Ask for a new one.`);
  }
  return books.patch("codes", code.id, { expiresAt: 0 }) as Code & { grants: G };
}

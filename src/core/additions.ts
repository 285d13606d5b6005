/** Text that admins append to a role's fixed prompt. Each change is a new version, so any can be restored. */
import { type Books, refuse } from "./books.ts";
import type { Addition } from "./records.ts";
import { adminWhoSaid } from "./watchdog.ts";

export const MAX_ADDITION_CHARS = 1500;

type Role = Addition["role"];

export const additionFor = (books: Books, role: Role): Addition | undefined =>
  books.where("additions", "current", true).find((addition) => addition.role === role);

export const withAdditions = (instructions: string, additions: string | undefined): string =>
  additions ? `${instructions}\nThe team's admins add:\n${additions}` : instructions;

export function setAdditions(
  books: Books,
  { role, text, by, triggerId = null }: Pick<Addition, "role" | "text" | "by"> & { triggerId?: string | null },
): void {
  if (text.length > MAX_ADDITION_CHARS) refuse(`A prompt's additions have at most ${MAX_ADDITION_CHARS} characters.`);
  const before = additionFor(books, role);
  if (text === (before?.text ?? "")) return;
  if (before) books.patch("additions", before.id, { current: false });
  const version = (before?.version ?? 0) + 1;
  books.put("additions", {
    id: `${role}-${version}`,
    role,
    version,
    text,
    by,
    triggerId,
    at: books.now,
    current: true,
  });
}

export interface Amendment {
  trigger: string;
  role: Role;
  /** The admin's words that ask for it. What is added is these words themselves, so no model writes a prompt. */
  quote: string;
  change: "add" | "replace" | "remove" | "undo";
  /** The text to replace or remove. */
  old?: string;
}

/** Answers with the additions as they now are. */
export function amend(books: Books, { trigger, role, quote, change, old = "" }: Amendment): string {
  const { name } = adminWhoSaid(books, trigger, quote);
  const { text = "", version = 0, triggerId } = additionFor(books, role) ?? {};
  if (triggerId === trigger) refuse("This message has already changed that prompt.");
  if (change === "undo" && version === 0) refuse("That prompt has never been changed.");
  if ((change === "replace" || change === "remove") && !(old && text.includes(old)))
    refuse("Give as `old` the exact text that is in the additions now.");
  const changed = {
    add: () => `${text}\n${quote}`,
    replace: () => text.replace(old, () => quote),
    remove: () => text.replace(old, ""),
    undo: () => books.get("additions", `${role}-${version - 1}`)?.text ?? "",
  }
    [change]()
    .trim();
  setAdditions(books, { role, text: changed, by: name, triggerId: trigger });
  return changed;
}

import { copyFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Lets a new repository use another's objects, and tells it where a shallow history ends. Both are git folders. */
export function borrow(borrower: string, lender: string): void {
  writeFileSync(join(borrower, "objects/info/alternates"), join(lender, "objects"));
  if (existsSync(join(lender, "shallow"))) copyFileSync(join(lender, "shallow"), join(borrower, "shallow"));
}

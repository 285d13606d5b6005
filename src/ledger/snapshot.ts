import type { Policy } from "../core/books.ts";
import { Keeper } from "./keeper.ts";

/** Reads the ledger from outside the Router object. Rows stay as they were first read, so take a new one for each look. */
export function snapshot(db: D1Database, policy: Policy): Keeper["read"] {
  const keeper = new Keeper({
    db,
    circumstances: () => ({ policy, now: Date.now(), routerReserved: 0, rulesReserved: 0 }),
    beforeCommit() {
      throw new Error("Only the Router object writes the ledger");
    },
    afterCommit() {},
  });
  return keeper.read.bind(keeper);
}

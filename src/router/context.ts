import type { Forge } from "../channels/forge.ts";
import type { Audience } from "../core/audience.ts";
import { refuse } from "../core/books.ts";
import type { Core } from "../core/requests.ts";
import type { History } from "../ledger/history.ts";
import type { Internet } from "../web/fetch.ts";

export interface RouterContext {
  core: Core;
  db: D1Database;
  forge: Forge | undefined;
  internet: Internet;
  history: History;
  window: Audience;
  /** The Triggers of this turn. No others can be decided in it. */
  batch: string[];
}

export function decision(
  id: string,
  { batch, window }: RouterContext,
): { trigger: string; window: Audience; batch: string[] } {
  return batch.includes(id)
    ? { trigger: id, window, batch }
    : refuse(`${id} awaits no decision. These do: ${batch.join(", ")}.`);
}

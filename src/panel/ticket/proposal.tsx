import type { JSX } from "preact";
import type { Ticket } from "../../http/api/shapes.ts";
import { api } from "../api.ts";
import { Button } from "../parts.tsx";
import { Files } from "./diff.tsx";

/** The commit that a Ticket may push only with a member's approval. */
export function Proposal({ ticket: { id, proposal } }: { ticket: Ticket }): JSX.Element | null {
  if (!proposal) return null;
  const { repository, commit, diff, provenBy } = proposal;
  return (
    <div class="stack narrow">
      <small>
        A stranger may have prompted this, or it takes words to new readers. Pushing <code>{commit.slice(0, 12)}</code>{" "}
        runs it in the checks of {repository}, with their secrets.
      </small>
      {provenBy && (
        <small>
          <code>{provenBy}</code> fails without the fix, and passes with it.
        </small>
      )}
      <Files diff={diff} />
      <div class="row">
        <Button action={() => api("POST", `/api/tickets/${id}/approve`, { commit })}>Approve this commit</Button>
        <Button action={() => api("POST", `/api/tickets/${id}/cancel`, {})}>Turn down</Button>
      </div>
    </div>
  );
}

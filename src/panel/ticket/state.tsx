import type { JSX } from "preact";
import type { Ticket, TicketState } from "../../http/api/shapes.ts";
import { Outside } from "../markdown.tsx";
import { Badge, type Tone } from "../parts.tsx";

const STATES: Record<TicketState, [string, Tone]> = {
  queued: ["Queued", "busy"],
  working: ["Working", "busy"],
  needs_input: ["Needs an answer", "warn"],
  in_review: ["In review", "review"],
  stopped: ["Stopped", "plain"],
  done: ["Done", "good"],
  cancelled: ["Cancelled", "plain"],
  failed: ["Failed", "bad"],
};

export const isRunning = ({ state }: Ticket): boolean => state === "queued" || state === "working";

export function State({ ticket }: { ticket: Ticket }): JSX.Element {
  const [name, tone] = isRunning(ticket) && ticket.waiting ? ["Waiting", "warn" as const] : STATES[ticket.state];
  return <Badge tone={tone}>{name}</Badge>;
}

export const TicketLink = ({ id, title }: { id: string; title?: string | null }): JSX.Element => (
  <a class="ticket-link" href={`/tickets/${id}`}>
    <span class="id">{id}</span> {title}
  </a>
);

export const Pulls = ({ ticket, as: name }: { ticket: Ticket; as?: "button" }): JSX.Element => (
  <>
    {Object.entries(ticket.work).map(
      ([repository, { pull }]) =>
        pull && (
          <Outside key={repository} href={pull.url} class={name}>
            {name && "Review "}
            {repository}#{pull.number}
            {pull.state !== "open" && ` (${pull.state})`}
          </Outside>
        ),
    )}
  </>
);

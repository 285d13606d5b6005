import type { JSX } from "preact";
import type { Ticket } from "../../http/api/shapes.ts";
import { useApi } from "../api.ts";
import { capital } from "../format.ts";
import { useQuery } from "../lists.tsx";
import { Await, Empty, Page } from "../parts.tsx";
import { Time } from "../time.tsx";
import { Controls, Steer } from "./controls.tsx";
import { Diff } from "./diff.tsx";
import { Facts } from "./facts.tsx";
import { Proposal } from "./proposal.tsx";
import { isRunning, State } from "./state.tsx";
import { Timeline } from "./timeline.tsx";
import { Transcript } from "./transcript.tsx";

const TABS = ["timeline", "transcript", "diff"];

function Detail({ ticket }: { ticket: Ticket }): JSX.Element {
  const { id, maySteer, waiting } = ticket;
  const tabs = maySteer ? TABS : TABS.slice(0, 1);
  const query = useQuery();
  const tab = tabs.find((name) => name === query.tab) ?? "timeline";
  const about = (
    <div class="row">
      <State ticket={ticket} />
      <span>
        {id} · {ticket.owner} {ticket.mandate.rule ? "began it" : "asked"} <Time at={ticket.createdAt} />
      </span>
    </div>
  );
  return (
    <Page title={ticket.title} about={about} tools={maySteer && <Controls ticket={ticket} />}>
      {waiting && <p class="notice">{capital(waiting)}.</p>}
      <Proposal ticket={ticket} />
      <div class="ticket">
        <div class="stack">
          <nav class="tabs" aria-label="Views of this Ticket">
            {tabs.map((name) => (
              <a key={name} href={`?tab=${name}`} aria-current={name === tab ? "page" : undefined}>
                {capital(name)}
              </a>
            ))}
          </nav>
          {tab === "timeline" && <Timeline id={id} />}
          {tab === "transcript" && <Transcript id={id} isRunning={isRunning(ticket)} />}
          {tab === "diff" && <Diff id={id} />}
          {maySteer && <Steer ticket={ticket} />}
        </div>
        <Facts ticket={ticket} />
      </div>
    </Page>
  );
}

export function TicketPage({ id }: { id: string }): JSX.Element {
  const loaded = useApi<Ticket>(`/api/tickets/${id}`);
  if (loaded.error && !loaded.data)
    return (
      <Page title={id}>
        <Empty title={loaded.error}>
          <a href="/tickets">See all Tickets</a>
        </Empty>
      </Page>
    );
  return <Await loaded={loaded}>{(ticket) => <Detail ticket={ticket} />}</Await>;
}

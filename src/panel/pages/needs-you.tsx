import type { ComponentChildren, JSX } from "preact";
import type { Effect, Needs, Trigger } from "../../http/api/shapes.ts";
import { api, useApi } from "../api.ts";
import { capital, placeName } from "../format.ts";
import { MailDraft } from "../mail-draft.tsx";
import { Markdown } from "../markdown.tsx";
import { Await, Button, Empty, Page } from "../parts.tsx";
import { Budget, Controls, RunHere, Steer } from "../ticket/controls.tsx";
import { Proposal } from "../ticket/proposal.tsx";
import { isRunning, Pulls, TicketLink } from "../ticket/state.tsx";
import { Time } from "../time.tsx";

type Waiting = Needs["tickets"][number];

interface ItemProps {
  title: ComponentChildren;
  by: string;
  at: number;
  text?: string | null;
  children: ComponentChildren;
}

const Item = ({ title, by, at, text, children }: ItemProps): JSX.Element => (
  <article class="need">
    <header>
      <h3>{title}</h3>
      <small>
        {by} · <Time at={at} />
      </small>
    </header>
    {text && <Markdown text={text} />}
    <div class="row">{children}</div>
  </article>
);

const Group = ({
  name,
  tone,
  children,
}: {
  name: string;
  tone: string;
  children: JSX.Element[];
}): JSX.Element | null =>
  children.length === 0 ? null : (
    <section class="group">
      <h2>
        <span class={`dot ${tone}`} />
        {name} <span class="muted">{children.length}</span>
      </h2>
      <div class="card rows">{children}</div>
    </section>
  );

function TicketItem({ ticket }: { ticket: Waiting }): JSX.Element {
  const { id, title, state, waiting, maySteer } = ticket;
  const isTalk = state === "needs_input" || state === "in_review";
  const text = ticket.question ?? (waiting ? `${capital(waiting)}.` : ticket.summary);
  return (
    <Item title={<TicketLink id={id} title={title} />} by={ticket.owner} at={ticket.updatedAt} text={text}>
      {state === "in_review" && <Pulls ticket={ticket} as="button" />}
      <Proposal ticket={ticket} />
      {maySteer && !ticket.proposal && (isTalk ? <Steer ticket={ticket} /> : <Controls ticket={ticket} />)}
      {maySteer && state === "stopped" && waiting?.includes("budget") && <Budget ticket={ticket} />}
      {maySteer && isRunning(ticket) && waiting?.includes("machine") && <RunHere ticket={ticket} />}
    </Item>
  );
}

function Approval({ trigger }: { trigger: Trigger }): JSX.Element {
  const decide = (approve: boolean) => () => api("PUT", `/api/approvals/${trigger.id}`, { approve });
  return (
    <Item
      title={
        <>
          {trigger.from} <span class="id">{trigger.account}</span> is not a member
        </>
      }
      by={placeName(trigger)}
      at={trigger.at}
      text={trigger.text}
    >
      <Button action={decide(true)}>Make a member and start</Button>
      <Button action={decide(false)}>Decline</Button>
    </Item>
  );
}

function Parked({ effect }: { effect: Effect }): JSX.Element {
  const decide = (retry: boolean) => () => api("PUT", `/api/effects/${effect.id}`, { retry });
  return (
    <Item title={effect.reason} by={placeName(effect)} at={effect.createdAt} text={effect.text}>
      <Button action={decide(true)}>Send again</Button>
      <Button action={decide(false)}>Drop</Button>
    </Item>
  );
}

export const countOf = ({ tickets, approvals, drafts, effects }: Needs): number =>
  tickets.length + approvals.length + drafts.length + effects.length;

function Groups({ needs }: { needs: Needs }): JSX.Element {
  const inState = (...states: string[]): JSX.Element[] =>
    needs.tickets
      .filter(({ state }) => states.includes(state))
      .map((ticket) => <TicketItem key={ticket.id} ticket={ticket} />);
  if (countOf(needs) === 0)
    return <Empty title="Nothing needs you">Questions, results to review and failures appear here as they come.</Empty>;
  return (
    <div class="narrow groups">
      <Group name="Questions" tone="warn">
        {inState("needs_input")}
      </Group>
      <Group name="Results to review" tone="review">
        {inState("in_review")}
      </Group>
      <Group name="Approvals" tone="busy">
        {needs.approvals.map((each) => (
          <Approval key={each.id} trigger={each} />
        ))}
      </Group>
      <Group name="Mail to approve" tone="review">
        {needs.drafts.map((each) => (
          <MailDraft key={each.id} draft={each} />
        ))}
      </Group>
      <Group name="Failures" tone="bad">
        {inState("failed")}
      </Group>
      <Group name="Held up" tone="warn">
        {inState("queued", "working", "stopped")}
      </Group>
      <Group name="Not delivered" tone="bad">
        {needs.effects.map((each) => (
          <Parked key={each.id} effect={each} />
        ))}
      </Group>
      {needs.hasMore && <p class="muted">Older ones appear as you deal with these.</p>}
    </div>
  );
}

export const NeedsYou = (): JSX.Element => (
  <Page title="Needs you">
    <Await loaded={useApi<Needs>("/api/needs")}>{(needs) => <Groups needs={needs} />}</Await>
  </Page>
);

import type { JSX } from "preact";
import type { Spent, Usage as Summary } from "../../http/api/shapes.ts";
import { useApi } from "../api.ts";
import { Chart } from "../chart.tsx";
import { count, money, percent } from "../format.ts";
import { type Column, Filter, Table, useQuery } from "../lists.tsx";
import { withQuery } from "../location.ts";
import { Await, Empty, Page } from "../parts.tsx";
import { TicketLink } from "../ticket/state.tsx";

const TWO_CENTS = 20_000;

type Day = Summary["days"][number];

const both = (day: Day | undefined, field: keyof Spent): number => (day ? day.router[field] + day.worker[field] : 0);

const Figure = ({ name, value, note }: Record<"name" | "value" | "note", string>): JSX.Element => (
  <div class="card figure">
    <small>{name}</small>
    <strong>{value}</strong>
    <small>{note}</small>
  </div>
);

function Report({ usage: { days, tickets, dailyBudget } }: { usage: Summary }): JSX.Element {
  const total = (field: keyof Spent): number => days.reduce((sum, day) => sum + both(day, field), 0);
  if (total("calls") === 0)
    return <Empty title="No model was called">Frontdesk spends nothing while it is idle.</Empty>;
  const byRouter = days.reduce((sum, { router }) => sum + router.charge, 0);
  const columns: Column<Summary["tickets"][number]>[] = [
    [
      "Costliest Tickets",
      (ticket) =>
        ticket.title === null ? <span class="muted">{ticket.id} (private)</span> : <TicketLink {...ticket} />,
      "wide",
    ],
    ["Calls", ({ calls }) => count(calls), "number muted labelled"],
    ["Tokens in", ({ input }) => count(input), "number muted labelled"],
    ["Cached", ({ input, cached }) => percent(cached, input), "number muted labelled"],
    [
      "Charged",
      ({ id, charge }) => (
        <>
          {money(charge)} <meter aria-label={`${id} against the costliest`} value={charge} max={tickets[0]?.charge} />
        </>
      ),
      "number",
    ],
  ];
  return (
    <>
      <div class="figures">
        <Figure name="Today" value={money(both(days.at(-1), "charge"))} note={`of ${money(dailyBudget)} a day`} />
        <Figure
          name={`${days.length} days`}
          value={money(total("charge"))}
          note={`${percent(byRouter, total("charge"))} by the Router and the Watchdog`}
        />
        <Figure name="Model calls" value={count(total("calls"))} note={`${count(total("output"))} tokens out`} />
        <Figure
          name="Read from cache"
          value={percent(total("cached"), total("input"))}
          note={`of ${count(total("input"))} tokens in`}
        />
      </div>
      <div class="charts">
        <Chart
          title="Charged by role"
          days={days}
          format={money}
          least={TWO_CENTS}
          series={[
            ["Workers", (day) => day.worker.charge],
            ["Router", (day) => day.router.charge],
          ]}
        />
        <Chart
          title="Tokens in"
          days={days}
          format={count}
          series={[
            ["Cached", (day) => both(day, "cached")],
            ["Fresh", (day) => both(day, "input") - both(day, "cached")],
          ]}
        />
      </div>
      {tickets.length > 0 && <Table items={tickets} columns={columns} />}
      {total("cost") !== total("charge") && (
        <small>
          A model with no known price is charged a dollar for a million tokens, and a tenth of that when cached.
        </small>
      )}
    </>
  );
}

export const Usage = (): JSX.Element => (
  <Page
    title="Usage"
    tools={<Filter name="days" label="Period" options={{ 7: "7 days", "": "30 days", 90: "90 days" }} />}
  >
    <Await loaded={useApi<Summary>(withQuery("/api/usage/summary", { days: useQuery().days }))}>
      {(usage) => <Report usage={usage} />}
    </Await>
  </Page>
);

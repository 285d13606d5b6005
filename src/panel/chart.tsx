import type { JSX } from "preact";
import { shortDate } from "./format.ts";

interface Props<Day> {
  title: string;
  days: Day[];
  /** Stacked from the bottom. */
  series: [name: string, value: (day: Day) => number][];
  format(value: number): string;
  /** The scale reaches at least this far, so that its labels differ. */
  least?: number;
}

/** The next of 1, 2, 4, 6, 8 and 10 times a power of ten, so that half of it is round too. */
function roundUp(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * ([1, 2, 4, 6, 8].find((step) => step * unit >= value) ?? 10);
}

export function Chart<Day extends { day: string }>({
  title,
  days,
  series,
  format,
  least = 2,
}: Props<Day>): JSX.Element {
  const top = roundUp(Math.max(least, ...days.map((day) => series.reduce((sum, [, value]) => sum + value(day), 0))));
  const describe = (day: Day): string =>
    `${shortDate(day.day, "UTC")}: ${series.map(([name, value]) => `${name} ${format(value(day))}`).join(", ")}`;
  return (
    <section class="card chart">
      <header class="spread">
        <h2>{title}</h2>
        <small class="row">
          {series.map(([name], index) => (
            <span key={name}>
              <span class={`dot series-${index}`} /> {name}
            </span>
          ))}
        </small>
      </header>
      <small class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((value) => (
          <span key={value}>{format(value)}</span>
        ))}
      </small>
      <div class="bars">
        {days.map((day) => (
          <div key={day.day} role="img" aria-label={describe(day)} title={describe(day)}>
            {series.map(([name, value], index) => (
              <span key={name} class={`series-${index}`} style={{ height: `${(100 * value(day)) / top}%` }} />
            ))}
          </div>
        ))}
      </div>
      <small class="dates spread" aria-hidden="true">
        {[days[0], days[Math.floor(days.length / 2)], days.at(-1)].map(
          (day) => day && <span key={day.day}>{shortDate(day.day, "UTC")}</span>,
        )}
      </small>
    </section>
  );
}

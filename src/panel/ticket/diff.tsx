import type { JSX } from "preact";
import type { Diffs } from "../../http/api/shapes.ts";
import { useApi } from "../api.ts";
import { Await } from "../parts.tsx";

/** Longer files start folded. */
const OPEN_LINES = 400;
const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function File({ text }: { text: string }): JSX.Element {
  const [heading = "", ...rest] = text.trimEnd().split("\n");
  const start = rest.findIndex((line) => line.startsWith("@@"));
  const lines = start < 0 ? rest.filter((line) => !line.startsWith("index ")) : rest.slice(start);
  const counted = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <details class="card diff" open={lines.length <= OPEN_LINES}>
      <summary>
        <code>{heading.replace(/^.* "?b\/|"$/g, "")}</code> <small class="good">+{counted("+")}</small>{" "}
        <small class="bad">−{counted("-")}</small>
      </summary>
      <pre>
        {lines.map((line, index) => (
          <span key={index} class={KINDS[line.charAt(0)]}>
            {line}
            {"\n"}
          </span>
        ))}
      </pre>
    </details>
  );
}

export const Files = ({ diff }: { diff: string }): JSX.Element => (
  <>
    {" "}
    {diff
      .split(/(?:^|\n)diff --git /)
      .slice(1)
      .map((text) => (
        <File key={text.split("\n", 1)[0]} text={text} />
      ))}
  </>
);

export const Diff = ({ id }: { id: string }): JSX.Element => (
  <Await loaded={useApi<Diffs>(`/api/tickets/${id}/diff`)}>
    {({ items }) =>
      items.length === 0 ? (
        <p class="muted">Nothing has been pushed yet.</p>
      ) : (
        items.map(({ repository, commit, diff, isCut }) => (
          <div key={repository} class="stack">
            <small>
              {repository} at <code>{commit.slice(0, 7)}</code>, against the default branch
            </small>
            <Files diff={diff} />
            {isCut && <p class="warn">The diff is longer than this. The branch has all of it.</p>}
          </div>
        ))
      )
    }
  </Await>
);

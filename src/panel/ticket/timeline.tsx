import type { JSX } from "preact";
import type { Timeline as Items } from "../../http/api/shapes.ts";
import { useApi } from "../api.ts";
import { placeName } from "../format.ts";
import { Markdown, Outside } from "../markdown.tsx";
import { Await, Badge } from "../parts.tsx";
import { Time } from "../time.tsx";

export const Timeline = ({ id }: { id: string }): JSX.Element => (
  <Await loaded={useApi<Items>(`/api/tickets/${id}/timeline`)}>
    {({ items }) => (
      <ol class="timeline">
        {items.map((item) => (
          <li key={item.id} class={item.from === "frontdesk" ? "ours" : undefined}>
            <div class="row">
              <strong>{item.from === "frontdesk" ? "Frontdesk" : item.from}</strong>
              <small>
                <Outside href={item.url}>{placeName(item)}</Outside>
              </small>
              <small>
                <Time at={item.at} />
              </small>
              {item.kind === "review" && <Badge tone="review">Review</Badge>}
              {item.kind === "ci" && <Badge tone="bad">Check</Badge>}
              {item.unsent && <Badge tone="warn">Not sent: {item.unsent}</Badge>}
            </div>
            <Markdown text={item.text} />
          </li>
        ))}
      </ol>
    )}
  </Await>
);

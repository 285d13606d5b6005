/** What the Worker read and did, a line a step. */
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Running } from "../../http/api/shapes.ts";
import { useApi } from "../api.ts";
import { Markdown } from "../markdown.tsx";
import { Badge, Problem } from "../parts.tsx";

const SHOWN_STEPS = 200;
const GIST_CHARS = 200;

interface Message {
  role: string;
  content?: string | { text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

/** Without a `name` it is the model's own words. */
type Step = { name?: string; gist: string; input: string; output?: string };

const textOf = ({ content }: Message): string =>
  Array.isArray(content) ? content.map(({ text }) => text ?? "[An image]").join("\n") : (content ?? "");

function argumentsOf(json: string): [name: string, value: string][] {
  try {
    return Object.entries(JSON.parse(json)).map(([name, value]) => [
      name,
      typeof value === "string" ? value : JSON.stringify(value),
    ]);
  } catch {
    return [["arguments", json]];
  }
}

function stepsOf(messages: Message[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string | undefined, Step>();
  for (const message of messages) {
    const text = textOf(message);
    const answered = calls.get(message.tool_call_id);
    if (answered) answered.output = text;
    else if (message.role !== "assistant")
      steps.push({ name: "heard", gist: text.replace(/<\/?\w[^<>]*>/g, " "), input: text });
    else if (text.trim()) steps.push({ gist: "", input: text });
    for (const { id, function: call } of message.tool_calls ?? []) {
      const given = argumentsOf(call.arguments);
      const input = given.map(([name, value]) => (given.length > 1 ? `${name}: ${value}` : value)).join("\n");
      const step = { name: call.name, gist: given[0]?.[1] ?? "", input };
      calls.set(id, step);
      steps.push(step);
    }
  }
  return steps;
}

/** A transcript only grows, so each poll asks for what follows. */
function useTranscript(id: string, isRunning: boolean): { messages: Message[]; isWhole: boolean; error?: string } {
  const [messages, setMessages] = useState<Message[]>([]);
  const [isWhole, setWhole] = useState(false);
  const path = `/api/tickets/${id}/transcript?from=${messages.length}`;
  const { data, error } = useApi<{ messages: Message[] }>(path, isRunning ? "polls" : "changes");
  useEffect(() => {
    if (data?.messages.length) setMessages([...messages, ...data.messages]);
    else if (data) setWhole(true);
  }, [data, messages]);
  return { messages, isWhole, error };
}

function Line({ step: { name, gist, input, output } }: { step: Step }): JSX.Element {
  if (!name) return <Markdown text={input} />;
  const exit = output?.match(/\[j\d+: (exit [1-9]\d*)\]$/)?.[1];
  return (
    <details>
      <summary>
        <span class="id">{name}</span>
        <code>{gist.trim().slice(0, GIST_CHARS)}</code>
        {exit && <Badge tone="bad">{exit}</Badge>}
      </summary>
      <pre>{input}</pre>
      {output && <pre class="output">{output}</pre>}
    </details>
  );
}

function Live({ id }: { id: string }): JSX.Element {
  const { data } = useApi<Running>(`/api/tickets/${id}/output`, "polls");
  return (
    <>
      {data?.items.map(({ job, command, output }) => (
        <section key={job} class="terminal" aria-label={`Output of ${job}`}>
          <pre>$ {command}</pre>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
          <div tabIndex={0}>
            <pre>{output || "Running…"}</pre>
          </div>
        </section>
      ))}
    </>
  );
}

export function Transcript({ id, isRunning }: { id: string; isRunning: boolean }): JSX.Element {
  const { messages, isWhole, error } = useTranscript(id, isRunning);
  const [first, setFirst] = useState<number | undefined>(undefined);
  const steps = isWhole ? stepsOf(messages) : [];
  const from = first ?? Math.max(0, steps.length - SHOWN_STEPS);
  return (
    <div class="stack" aria-busy={!isWhole && !error}>
      <Problem>{error}</Problem>
      {isWhole && steps.length === 0 && <p class="muted">The Worker has not begun.</p>}
      {from > 0 && (
        <button type="button" onClick={() => setFirst(0)}>
          Show {from} earlier steps
        </button>
      )}
      {steps.length > 0 && (
        <div class="card steps">
          {steps.slice(from).map((step, index) => (
            <Line key={from + index} step={step} />
          ))}
        </div>
      )}
      {isRunning && <Live id={id} />}
    </div>
  );
}

import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import { FAILED } from "./changes.ts";
import { type Client, USER_AGENT } from "./client.ts";
import { encodePath } from "./files.ts";

const MAX_LOGS = 5;
const MAX_LOG_CHARS = 30_000;
/** How much of a log's end is searched for its last error, which clean-up steps follow. */
const LOG_TAIL_CHARS = 500_000;

const words = z.string().nullish();
const run = z.object({
  id: z.int(),
  name: z.string(),
  status: z.string(),
  conclusion: words,
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words }).nullish(),
});
const runPage = z.object({ check_runs: z.array(run) });
const statusPage = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), description: words, target_url: words })),
});

export async function checks(client: Client, commit: string): Promise<string> {
  const path = `/commits/${encodePath(commit)}`;
  const [runPages, statusPages] = await Promise.all([
    Array.fromAsync(client.pages(`${path}/check-runs`, runPage)),
    Array.fromAsync(client.pages(`${path}/status`, statusPage)),
  ]);
  const runs = runPages.flatMap((page) => page.check_runs);
  const statuses = statusPages.flatMap((page) => page.statuses);
  const states = [
    ...runs.map(({ name, status, conclusion }) => `${name}: ${conclusion ?? status}`),
    ...statuses.map(({ context, state, description, target_url }) =>
      [`${context}: ${state}`, description, target_url].filter(Boolean).join(", "),
    ),
  ];
  const failed = runs.filter(({ conclusion }) => FAILED.has(conclusion ?? ""));
  const reports = await Promise.all(failed.slice(0, MAX_LOGS).map((check) => report(client, check)));
  if (failed.length > MAX_LOGS) reports.push(`Only the first ${MAX_LOGS} logs are shown.`);
  return [states.join("\n") || "This commit has no checks.", ...reports].join("\n\n");
}

async function report(client: Client, { id, name, app, output }: z.infer<typeof run>): Promise<string> {
  const isJob = (app?.slug ?? "github-actions") === "github-actions";
  const log =
    isJob && (await jobLog(client, id).catch(({ message }: Error) => `The log could not be read. ${message}`));
  const summary = [output?.title, output?.summary, output?.text].filter(Boolean).join("\n").slice(0, MAX_LOG_CHARS);
  return [`## ${name}`, summary, log].filter(Boolean).join("\n");
}

/** An Actions job has the id of its check run. Its log is on another host, which must not see our token. */
async function jobLog(client: Client, id: number): Promise<string> {
  const { headers } = await client.send(`GET /actions/jobs/${id}/logs`, {}, "manual");
  const response = await fetch(String(headers.location), {
    headers: { "user-agent": USER_AGENT },
    signal: client.signal,
  });
  if (!response.ok || !response.body) throw new Error(`Its host answered ${response.status}.`);
  let tail = "";
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    tail += chunk;
    if (tail.length > 2 * LOG_TAIL_CHARS) tail = tail.slice(-LOG_TAIL_CHARS);
  }
  const lines = stripVTControlCharacters(tail)
    .replace(/^[\d-]{10}T[\d:.]+Z /gm, "")
    .split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.startsWith("##[error]")) + 1;
  return lines
    .slice(0, end || undefined)
    .join("\n")
    .slice(-MAX_LOG_CHARS);
}

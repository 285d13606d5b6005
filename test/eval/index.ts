// `npm run eval`: measures the model that the usual settings name. See docs/eval.md.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import { bundle } from "../../src/local/runtime.ts";
import { CASES, runCase } from "./cases.ts";
import { modelIn } from "./recorder.ts";
import { lineFor, summarise } from "./report.ts";
import { interruption } from "./watch.ts";

const USAGE = "Usage: npm run eval -- [PATTERN…] [--limit N] [--jobs N] [--steps N] [--out DIR] [--list]";
/** After this many broken cases the rest would only break the same way. */
const MAX_BROKEN = 3;

function options() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      limit: { type: "string", default: String(CASES.length) },
      jobs: { type: "string", default: "2" },
      steps: { type: "string", default: "40" },
      out: { type: "string" },
      list: { type: "boolean" },
    },
  });
  for (const name of ["limit", "jobs", "steps"]) {
    if (!/^[1-9]\d*$/.test(values[name])) throw new Error(`--${name} takes a whole number above 0.\n${USAGE}`);
    values[name] = Number(values[name]);
  }
  const unknown = positionals.find((pattern) => !CASES.some(({ id }) => id.match(pattern)));
  if (unknown) throw new Error(`No case matches ${unknown}. --list names them all.\n${USAGE}`);
  const cases = CASES.filter(({ id }) => positionals.length === 0 || positionals.some((pattern) => id.match(pattern)));
  return { ...values, cases: cases.slice(0, values.limit) };
}

function save(folder, result) {
  const path = resolve(process.env.INIT_CWD ?? ".", folder, `${result.id}.json`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, JSON.stringify(result, null, 2));
}

async function main() {
  const { cases, jobs, steps, out, list } = options();
  if (list) return console.log(cases.map(({ id }) => id).join("\n"));
  const model = modelIn(process.env);
  bundle();
  console.log(`Cases: ${cases.length}, ${jobs} at once, against ${model.url.origin} (${model.provider}).`);
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());
  const start = Date.now();
  const results = [];
  const broken = () => results.filter((result) => result.broken).length;
  const waiting = cases.values();
  async function work() {
    for (const each of waiting) {
      const result = await runCase(each, model, { steps });
      if (interruption.signal.aborted) return;
      results.push(result);
      console.log(lineFor(result));
      if (out) save(out, result);
      if (broken() >= MAX_BROKEN) return;
    }
  }
  await Promise.all(Array.from({ length: Math.min(jobs, cases.length) }, work));

  const names = new Set(results.flatMap(({ exchanges }) => exchanges.map(({ request }) => request.model)));
  console.table(summarise(results));
  console.log(`Models: ${[...names].join(", ")}. The run took ${Math.round((Date.now() - start) / 1000)} s.`);
  if (broken() > 0 || results.length < cases.length)
    throw new Error(`Broken cases: ${broken()}. Not run: ${cases.length - results.length}.`);
}

await main().catch((error) => {
  console.error(String(error.code).startsWith("ERR_PARSE_ARGS") ? `${error.message}\n${USAGE}` : error.message);
  process.exitCode = 1;
});

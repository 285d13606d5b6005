import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startRecorder } from "./recorder.ts";
import { runRouting } from "./routing.ts";
import { runCache, runTask } from "./tasks.ts";
import { total } from "./watch.ts";

const PARTS = {
  routing: { role: "router", run: runRouting },
  tasks: { role: "worker", run: runTask },
  cache: { role: "worker", run: runCache },
};

const load = (name) => JSON.parse(readFileSync(join(import.meta.dirname, "cases", `${name}.json`), "utf8"));
const setUps = load("set-ups");

/** Each part is shuffled the same way every time: its start is a fair sample, and the order gives no label away. */
export const CASES = Object.keys(PARTS).flatMap((part) =>
  Object.entries(load(part))
    .map(([name, data]) => ({ ...data, part, id: `${part}/${name}`, before: setUps[data.setUp] }))
    .sort((a, b) => hash("sha1", a.id).localeCompare(hash("sha1", b.id))),
);

/** Never rejects. A case that could not be judged has `broken` in place of verdicts. */
export async function runCase(each, model, options) {
  const { role, run } = PARTS[each.part];
  const recorder = await startRecorder(model, role);
  const outcome = await run(each, recorder, options).catch((error) => ({ broken: error.message }));
  await recorder.close();
  const { exchanges } = recorder;
  const answered = exchanges.filter(({ ms }) => ms >= 0);
  return { id: each.id, ...outcome, requests: exchanges.length, ms: total(answered, "ms"), exchanges };
}

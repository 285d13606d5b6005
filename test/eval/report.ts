import { DOLLAR } from "../../src/core/spending.ts";
import { spentIn, total } from "./watch.ts";

const percent = (part, whole) => `${whole ? ((100 * part) / whole).toFixed(1) : 0}%`;

export function lineFor({ id, broken, verdicts, requests, ms }) {
  if (broken) return `BROKEN ${id}: ${broken}`;
  const details = verdicts.map(({ right, got, wanted }) => (right ? got : `${got} (wanted ${wanted})`));
  const mark = verdicts.every(({ right }) => right) ? "right " : "WRONG ";
  return `${mark} ${id}: ${details.join("; ")}. Requests: ${requests}, ${(ms / 1000).toFixed(1)} s`;
}

/** A routing id is routing/KIND/LANGUAGE/NAME. */
function groupsOf({ id, verdicts }) {
  const [part, kind, language] = id.split("/");
  if (part !== "routing") return [part];
  return [part, `routing: ${verdicts.length > 1 ? "batched" : "alone"}`, `routing/${kind}`, `routing in ${language}`];
}

/** A row for each group. A decision is one routed message, or one task. */
export function summarise(results) {
  const judged = results.filter(({ broken }) => !broken);
  const names = [...new Set(judged.flatMap(groupsOf))].sort();
  return Object.fromEntries(
    names.map((name) => [name, rowFor(judged.filter((each) => groupsOf(each).includes(name)))]),
  );
}

function rowFor(results) {
  const verdicts = results.flatMap(({ verdicts }) => verdicts);
  const right = verdicts.filter(({ right }) => right).length;
  const { input, cached, output, cost } = spentIn(results.map(({ spent }) => spent));
  const each = (sum, digits) => Number((sum / verdicts.length).toFixed(digits));
  return {
    right: `${right}/${verdicts.length}`,
    accuracy: percent(right, verdicts.length),
    "requests each": each(total(results, "requests"), 2),
    "input each": each(input, 0),
    cached: percent(cached, input),
    "output each": each(output, 0),
    "seconds each": each(total(results, "ms") / 1000, 1),
    dollars: Number((cost / DOLLAR).toFixed(4)),
  };
}

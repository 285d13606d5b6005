// One Ticket of 500 steps in a window of 32,000 tokens: does a step get slower as the transcript grows?
import { finish, run } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";
import { median, round } from "./measure.ts";

const [STEPS, PART] = [500, 100];

const world = await startWorld({
  files: { "README.md": "" },
  plain: true,
  settings: { CONTEXT_TOKENS: "32000" },
  modelOptions: { contextTokens: 32_000 },
});
try {
  let step = 0;
  world.script.job("long", [
    ({ news }) =>
      news.includes("Your window is full")
        ? { content: "Notes." }
        : ++step > STEPS
          ? finish("Done.")
          : run("seq 1000 1200"),
  ]);
  await world.say("long");
  await until(() => step > STEPS, { timeoutMs: 300_000, everyMs: 500 });
  const calls = world.workerCalls("long");
  const times = calls.slice(1).flatMap(({ at }, index) => (calls[index].answer.calls ? at - calls[index].endedAt : []));
  const parts = Array.from({ length: STEPS / PART }, (_, index) =>
    median(times.slice(index * PART, (index + 1) * PART)),
  );
  console.table(
    Object.fromEntries(
      parts.map((ms, index) => [
        `steps ${index * PART + 1} to ${(index + 1) * PART}`,
        { "median ms": round(ms), "times the first": round(ms / parts[0], 2) },
      ]),
    ),
  );
  console.log(
    `Compactions: ${calls.length - STEPS - 1}. Requests that the provider refused: ${world.model.rejected.length}.`,
  );
} finally {
  await world.close();
}

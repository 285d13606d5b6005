import { exec } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeRepository } from "../support/world.ts";
import { CASES, runCase } from "./cases.ts";
import { modelIn } from "./recorder.ts";
import { summarise } from "./report.ts";
import { startScripted } from "./scripted.ts";
import { filesOf, HIDDEN_COMMAND, HIDDEN_FILE } from "./tasks.ts";

test.each([
  { isRight: true, mode: "openai", got: ["attach T1", "attach T2", "tests pass"], accuracy: "100.0%" },
  { isRight: false, mode: "generic", got: ["attach T2", "attach T1", "tests fail"], accuracy: "0.0%" },
])("a scripted model scores $accuracy", { timeout: 120_000 }, async ({ isRight, mode, got, accuracy }) => {
  const model = await startScripted(isRight, { mode });
  const cases = CASES.filter(({ id }) => /batch\/zh\/two-follow-ups|tasks\/paging/.test(id));
  const results = await Promise.all(cases.map((each) => runCase(each, modelIn(model.settings), { steps: 2 })));
  await model.close();
  expect(results.flatMap(({ verdicts, broken }) => broken ?? verdicts.map(({ got }) => got))).toEqual(got);
  expect(summarise(results)).toMatchObject({
    routing: { accuracy, "requests each": 0.5, "input each": 500, cached: "95.0%" },
    tasks: { accuracy, "requests each": 2, "input each": 2000, "output each": 40 },
  });
});

test.each(CASES.filter(({ part }) => part === "tasks"))(
  "the hidden tests of $id fail before its reference fix, and pass after",
  async ({ files, fix, hidden }) => {
    async function passes(files) {
      const cwd = makeRepository(
        mkdtempSync(join(tmpdir(), "frontdesk-task-")),
        filesOf({ ...files, [HIDDEN_FILE]: hidden }),
      );
      const error = await new Promise((resolve) => exec(HIDDEN_COMMAND, { cwd }, resolve));
      rmSync(cwd, { recursive: true });
      return !error;
    }
    expect(await Promise.all([passes(files), passes({ ...files, ...fix })])).toEqual([false, true]);
  },
);

// Three requests side by side: one is changed while its tests run, and one is stopped.
import assert from "node:assert";
import { posted, publish, pullOf } from "../support/github.ts";
import { isRunning, sleeper, wake } from "../support/processes.ts";
import { call, finish, run } from "../support/script.ts";
import { until } from "../support/until.ts";
import { git } from "../support/world.ts";
import { APP } from "./repository.ts";

const edit = (old, replacement) => call("edit", { path: "text.js", old, new: replacement });
const testOf = (name, check) =>
  call("write", {
    path: `${name}.test.js`,
    content: `import assert from "node:assert";\nimport { ${name} } from "./text.js";\nassert.equal(${check});\n`,
  });

export async function threeAtOnce({ world, github, title, act, note, settle }) {
  title("2. Three requests at once, on GitHub (a `sleep` stands for a slow suite)");
  const slow = [sleeper(), sleeper(), sleeper()];
  world.script.job("slugs", [
    edit('replace(" ", "-")', 'replaceAll(" ", "-")'),
    run(`node --test && ${slow[0]}`),
    ({ news }) => call("stop_job", { job: news.match(/(j\d+) is still running/)[1] }),
    edit("title.replaceAll", "title.toLowerCase().replaceAll"),
    testOf("slug", 'slug("A B C"), "a-b-c"'),
    run("node --test"),
    publish("Replace every space in slugs, and use lower case"),
    finish("Slugs replace every space, and are in lower case as you added."),
  ]);
  world.script.job("plural", [
    edit('word + "s"', 'word.replace(/y$/, "ie") + "s"'),
    testOf("plural", 'plural("city"), "cities"'),
    run(`${slow[1]}; node --test`),
    publish("Spell the plural of words that end in y"),
    finish("It is “cities” now, with a test."),
  ]);
  world.script.job("rewrite", [run(slow[2])]);

  const say = (text, replyTo) => {
    const said = github.say({ text, mention: true, replyTo });
    return act(`A member, GitHub#${said.number}`, `@frontdesk ${text}`, github, said);
  };
  const [slugs, , rewrite] = await Promise.all(
    ["slugs keep their second space", "the plural of city comes out as citys", "rewrite all of it in Rust"].map(
      (text) => say(text),
    ),
  );
  await until(() => slow.every(isRunning));
  note("Three commands are running, each in its own workspace and sandbox.");
  await say("and make them lower case", slugs);
  await say("/stop", rewrite);
  await posted(github, /Stopped T/);
  await until(() => !isRunning(slow[2]));
  note("The stopped Ticket's process is gone.");
  wake(slow[1]);
  const pull = await pullOf(github, "Replace every space in slugs, and use lower case");
  await pullOf(github, "Spell the plural of words that end in y");
  await settle();
  await act("A member, GitHub", `merges #${pull.number}`, github, github.merge(APP, pull.number));
  await world.ticket("slugs", "done");
  await settle();
  assert.match(git(github.repository(APP).path, "show", "main:text.js"), /toLowerCase\(\).replaceAll/);
  assert.deepEqual(
    github.repository(APP).pulls.map(({ draft }) => draft),
    [false, false, false],
  );
  note(`The text of #${pull.number}:`);
  console.log(pull.body.replace(/^/gm, "      "));
}

// One task, from Slack to a pull request and back.
import assert from "node:assert";
import { posted, publish, pullOf } from "../support/github.ts";
import { call, finish, run } from "../support/script.ts";
import { git } from "../support/world.ts";
import { APP } from "./repository.ts";

const TITLE = "Separate font settings for text, code and terminal";
const edit = (old, replacement) => call("edit", { path: "settings.js", old, new: replacement });
const deliver = (summary) => [run("node --test"), publish(TITLE), finish(summary)];

export async function fonts({ world, github, slack, title, act, note, settle }) {
  title("1. One task across Slack and GitHub");
  world.script.job("font settings", [
    edit('font: "sans-serif"', 'fonts: { text: "sans-serif", code: "monospace", terminal: "monospace" }'),
    ...deliver("Text, code and terminal each have their own font now."),
    edit(" };", ", sizes: { text: 16, code: 14, terminal: 13 } };"),
    ...deliver("Each has its own size too."),
    edit(" };", ", section: { collapsible: true } };  "),
    ...deliver("The section collapses now."),
    ({ news }) => call("recall", { id: news.match(/recall\("(.+?)"\)/)[1] }),
    ({ news }) => run(`sed -i.bak 's/ *$//' ${news.match(/(\S+):1: trailing whitespace/)[1]} && rm *.bak`),
    ...deliver(""),
  ]);
  const inSlack = (text, replyTo) =>
    act("A member, Slack", `@frontdesk ${text}`, slack, slack.say({ text, mention: true, replyTo }));
  const asked = await inSlack("we need separate font settings for text, code and terminal");
  const pull = await pullOf(github, TITLE);
  await settle();
  await inSlack("can they have their own sizes too?", asked);
  await settle();
  const review = { from: "github:colleague", state: "changes_requested", text: "Put these in a collapsible section." };
  await act("A reviewer, GitHub", review.text, github, github.review(APP, pull.number, review));
  await settle();

  const { path, pulls } = github.repository(APP);
  const lint = () => /[ ]\n/.test(`${git(path, "show", `${pull.head}:settings.js`, `${pull.head}:package.json`)}`);
  assert.ok(lint());
  await act(
    "CI, GitHub",
    "lint failed: trailing whitespace",
    github,
    github.failCheck(APP, pull.head, { name: "lint", log: "settings.js:1: trailing whitespace" }),
  );
  await settle();
  assert.ok(!lint());
  await act("A member, GitHub", `merges #${pull.number}`, github, github.merge(APP, pull.number));
  assert.equal((await posted(slack, /was merged/)).thread, asked.thread);
  await settle();

  assert.equal(pulls.length, 1);
  assert.match(git(path, "show", "main:settings.js"), /fonts.*sizes.*collapsible/);
  const routed = world.routerCalls().flatMap(({ triggers }) => triggers.filter(({ kind }) => kind !== "report"));
  assert.equal(routed.length, 1);
  note("All of it is in one pull request. The Router was asked about the first message only: code delivered the rest.");
}

import { call, finish, run } from "./script.ts";
import { until } from "./until.ts";
import { git } from "./world.ts";

/** Publishes, naming the last command as the tests. */
export const publish =
  (title, more = {}) =>
  ({ all }) =>
    call("publish", { title, body: "Why and what.", tests: [...all.matchAll(/\[(j\d+): exit/g)].at(-1)?.[1], ...more });

/** The steps of a Worker that adds one file and opens a pull request. */
export const addsFile = (title, file = title.replace(/\W/g, "-")) => [
  run(`echo ${file} > ${file}`),
  publish(title),
  finish(`Done: ${title}`),
];

export const pullOf = (github, title, repository) =>
  until(() => github.repository(repository).pulls.find((pull) => pull.title === title));

export const filesOn = (github, branch, repository) =>
  git(github.repository(repository).path, "ls-tree", "-r", "--name-only", branch).split("\n");

/** What the agent posted in a service's Thread, its status messages aside. */
export const postsIn = (service, { thread }) =>
  service.posted
    .filter(
      (post) =>
        post.thread === thread &&
        !/^\W*T\d+\W* (working|waiting|needs|in review|stopped|done|cancelled|failed)/.test(post.text),
    )
    .map(({ text }) => text);

export const posted = (service, pattern) => until(() => service.posted.find(({ text }) => pattern.test(text)));

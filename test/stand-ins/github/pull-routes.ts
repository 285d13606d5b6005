import { limited } from "./conversation-routes.ts";
import { found, invalid, refuse } from "./refusal.ts";
import * as views from "./views.ts";

const MAX_TITLE_CHARS = 256;
export const NO_DRAFTS = "Draft pull requests are not supported in this repository.";

const pullOf = (repo, number) => found(repo.pulls.find((pull) => pull.number === Number(number)));
const labelOf = (repo, { fork, head }) => `${(fork ?? repo.name).split("/")[0].toLowerCase()}:${head}`;

function wordsOf({ title, body }) {
  if (!title?.trim()) invalid(undefined, "title");
  if ([...title].length > MAX_TITLE_CHARS) invalid(`title is too long (maximum is ${MAX_TITLE_CHARS} characters)`);
  return { title, body: limited(body ?? "") };
}

/** A `head` without its owner filters nothing. */
function list({ repo, query: { state = "open", head, base } }) {
  const label = head?.includes(":") && head.replace(/^[^:]+/, (owner) => owner.toLowerCase());
  const wanted = repo.pulls.filter(
    (pull) =>
      [pull.state, "all"].includes(state) && (!base || pull.base === base) && (!label || labelOf(repo, pull) === label),
  );
  return { list: wanted.reverse().map((pull) => views.briefPull(repo, pull)) };
}

function get({ repo }, number) {
  const pull = pullOf(repo, number);
  const base = repo.heads.get(pull.base);
  const isKnown = pull.state === "open" && pull.asked === base + pull.sha;
  pull.asked = base + pull.sha;
  return { json: views.pull(repo, pull, isKnown ? Boolean(repo.git.mergeTree(base, pull.sha)) : null) };
}

function create({ site, repo, body }) {
  const { head, base, draft = false } = body;
  const words = wordsOf(body);
  const [sha, baseSha] = ["head", "base"].map(
    (side) => repo.git.resolve(`refs/heads/${body[side]}`) ?? invalid(undefined, side),
  );
  if (repo.pulls.some((pull) => pull.state === "open" && !pull.fork && pull.head === head && pull.base === base)) {
    invalid(`A pull request already exists for ${labelOf(repo, { head })}.`);
  }
  if (repo.git.isAncestor(sha, baseSha)) invalid(`No commits between ${base} and ${head}`);
  if (draft && !repo.drafts) refuse(422, NO_DRAFTS);
  const { item, webhooks } = site.open(repo, { ...words, head, base, sha, draft, author: site.bot });
  return { status: 201, json: views.pull(repo, item), webhooks };
}

function update({ site, repo, body }, number) {
  const pull = pullOf(repo, number);
  Object.assign(pull, wordsOf({ ...pull, ...body }));
  return { json: views.pull(repo, pull), webhooks: [site.changed(repo, pull, site.bot, "edited")] };
}

export const PULL_ROUTES = [
  ["GET /pulls", "pull_requests", list],
  ["POST /pulls", "pull_requests", create],
  ["GET /pulls/(\\d+)", "pull_requests", get],
  ["PATCH /pulls/(\\d+)", "pull_requests", update],
];

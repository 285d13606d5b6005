/** Issues, comments, reviews and reactions. */
import { pingsOf, shown } from "./reader.ts";
import { found, invalid, refuse } from "./refusal.ts";
import { threadOf } from "./site.ts";
import * as views from "./views.ts";

const MAX_BODY_CHARS = 65_536;
const KINDS = { issues: "comment", pulls: "inline" };
const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"];

export function limited(body) {
  if ([...body].length > MAX_BODY_CHARS) invalid(`Body is too long (maximum is ${MAX_BODY_CHARS} characters)`, "body");
  return body;
}

const textOf = ({ body }) => (body?.trim() ? limited(body) : invalid("Body cannot be blank", "body"));
const itemOf = ({ site, repo }, number) => found(site.item(repo, number));
const pullOf = (context, number) => found(itemOf(context, number).head) && itemOf(context, number);

function commentOf({ repo }, kind, id) {
  const isIt = (comment) => comment.kind === kind && comment.id === Number(id);
  const item = found([...repo.issues, ...repo.pulls].find(({ comments }) => comments.some(isIt)));
  return { item, comment: item.comments.find(isIt) };
}

function list({ query: { since } }, item, isWanted) {
  if (since && !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/.test(since)) invalid(undefined, "since");
  const wanted = item.comments.filter((comment) => isWanted(comment) && !(comment.updatedAt < Date.parse(since)));
  return { list: wanted.map((comment) => views.comment(item, comment)) };
}

function post({ site, repo, body }, item, store) {
  const fault = site.faults.shift();
  if (fault === "rate-limit")
    refuse(403, "You have exceeded a secondary rate limit.", { headers: { "retry-after": "1" } });
  if (fault === "error") refuse(502, "Server Error");
  if (fault === "gone") refuse(410, "This issue was deleted");
  const { comment, webhooks } = store(textOf(body));
  const seen = { text: shown(comment.body), pings: pingsOf(comment.body) };
  site.posted.push({ id: String(comment.id), thread: threadOf(repo, item), ...seen, edits: 0, at: performance.now() });
  return { status: 201, json: views.comment(item, comment), webhooks, isDropped: fault === "drop" };
}

function comment(context, number) {
  const { site, repo } = context;
  const item = itemOf(context, number);
  return post(context, item, (body) => site.add(repo, item, { kind: "comment", author: site.bot, body }));
}

function reply(context, number, id) {
  const { site, repo } = context;
  const { item, comment: root } = commentOf(context, "inline", id);
  found(item.number === Number(number));
  if (root.root) invalid("Replies to replies are not supported", "in_reply_to");
  return post(context, item, (body) => site.reply(repo, item, root, site.bot, body));
}

function edit(context, area, id) {
  const { site, repo, body } = context;
  const { item, comment } = commentOf(context, KINDS[area], id);
  const posted = site.posted.find((post) => post.id === id) ?? refuse(403, "Resource not accessible by integration");
  const changes = { body: { from: comment.body } };
  Object.assign(comment, { body: textOf(body), updatedAt: site.now() });
  const pings = [...new Set([...posted.pings, ...pingsOf(comment.body)])];
  Object.assign(posted, { text: shown(comment.body), pings, edits: posted.edits + 1 });
  return { json: views.comment(item, comment), webhooks: [site.spoke(repo, item, comment, "edited", { changes })] };
}

function react({ site, body: { content } }, { id }) {
  if (!REACTIONS.includes(content)) invalid(undefined, "content");
  const isNew = !site.reactions.includes(String(id));
  if (isNew) site.reactions.push(String(id));
  return { status: isNew ? 201 : 200, json: { content, user: views.user(site.bot) } };
}

function review(context, _number, id) {
  const { item, comment } = commentOf(context, "review", id);
  return { json: views.comment(item, comment) };
}

const listOf = (kind, subjectOf) => (context, number) =>
  list(context, subjectOf(context, number), (comment) => comment.kind === kind);

function reviewComments(context, _number, id) {
  const { list: comments } = list(
    context,
    commentOf(context, "review", id).item,
    ({ review }) => review === Number(id),
  );
  // This one list gives positions in the diff instead of lines.
  return { list: comments.map(({ line: _line, original_line: _original, ...rest }) => ({ ...rest, position: 1 })) };
}

export const CONVERSATION_ROUTES = [
  ["GET /issues/(\\d+)", "issues", (context, number) => ({ json: views.issue(itemOf(context, number)) })],
  ["GET /issues/(\\d+)/comments", "issues", listOf("comment", itemOf)],
  ["POST /issues/(\\d+)/comments", "issues", comment],
  ["POST /issues/(\\d+)/reactions", "issues", (context, number) => react(context, itemOf(context, number))],
  ["PATCH /(issues|pulls)/comments/(\\d+)", "issues", edit],
  [
    "POST /(issues|pulls)/comments/(\\d+)/reactions",
    "issues",
    (context, area, id) => react(context, commentOf(context, KINDS[area], id).comment),
  ],
  ["GET /pulls/(\\d+)/comments", "pull_requests", listOf("inline", pullOf)],
  ["POST /pulls/(\\d+)/comments/(\\d+)/replies", "pull_requests", reply],
  ["GET /pulls/(\\d+)/reviews", "pull_requests", listOf("review", pullOf)],
  ["GET /pulls/(\\d+)/reviews/(\\d+)", "pull_requests", review],
  ["GET /pulls/(\\d+)/reviews/(\\d+)/comments", "pull_requests", reviewComments],
];

import type { Address } from "../../core/incoming.ts";
import type { EarlierMessage } from "../channel.ts";
import type { Issue } from "../forge.ts";
import type { App } from "./app.ts";
import { ifMissing } from "./failures.ts";
import { withoutComments } from "./markdown.ts";
import { keyOf, type Place, placeOf, pullFields, senderOf } from "./names.ts";
import { lineOf, withVerdict } from "./reviews.ts";
import * as shapes from "./shapes.ts";

/** Beyond the author and the latest speakers, people count as having no write access. */
const MAX_PEOPLE_CHECKED = 60;

export async function readIssue(app: App, name: string, number: number): Promise<Issue | undefined> {
  const repository = name.toLowerCase();
  const client = app.in(repository);
  const issue = await client.call(`GET /issues/${number}`, shapes.issue).catch(ifMissing);
  if (!issue) return undefined;
  const [comments, pull, reviews, inline] = await Promise.all([
    client.list(`/issues/${number}/comments`, shapes.comment),
    issue.pull_request ? client.call(`GET /pulls/${number}`, shapes.pull) : undefined,
    issue.pull_request ? client.list(`/pulls/${number}/reviews`, shapes.review) : [],
    issue.pull_request ? client.list(`/pulls/${number}/comments`, shapes.inline) : [],
  ]);
  const said = (kind: Place["kind"], { id, user }: { id?: number; user: shapes.User }, text: string, at = 0) => ({
    at,
    message: {
      key: keyOf({ repository, number, kind, id }),
      sender: senderOf(user, app.slug),
      text: withoutComments(text).trim(),
    },
  });
  const messages = [
    said("opening", issue, issue.body),
    ...comments.map((comment) => said("comment", comment, comment.body, comment.created_at)),
    ...reviews
      .filter(({ state }) => state !== "pending")
      .map((review) => said("review", review, withVerdict(review.body, review), review.submitted_at)),
    ...inline.map((comment) => said("inline", comment, `${lineOf(comment)}\n\n${comment.body}`, comment.created_at)),
  ]
    .sort((a, b) => a.at - b.at)
    .map(({ message }) => message)
    .filter(({ text }, index) => index === 0 || text !== "");
  const accounts = new Set([...messages.slice(0, 1), ...messages.toReversed()].map(({ sender }) => sender.account));
  const writers = new Set<string>();
  await Promise.all(
    [...accounts].slice(0, MAX_PEOPLE_CHECKED).map(async (account) => {
      if (await app.canWrite(repository, account, client.signal)) writers.add(account);
    }),
  );
  return {
    title: issue.title,
    state: pull?.merged ? "merged" : issue.state,
    ...(pull && { pull: pullFields(pull, repository).pull }),
    messages: messages.map((message) => ({
      ...message,
      sender: { ...message.sender, writes: writers.has(message.sender.account) },
    })),
  };
}

export async function history(app: App, address: Address): Promise<EarlierMessage[]> {
  const at = placeOf(address);
  if (at.kind === "opening") return [];
  const messages = (await readIssue(app, at.repository, at.number))?.messages ?? [];
  const index = messages.findIndex(({ key }) => key === keyOf(at));
  return index < 0 ? messages : messages.slice(0, index);
}

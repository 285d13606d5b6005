import type { Incoming } from "../../core/incoming.ts";
import { ServiceError } from "../errors.ts";
import type { App } from "./app.ts";
import type { Client } from "./client.ts";
import { ifMissing } from "./failures.ts";
import { keyOf, placeOf, pullFields, senderOf, threadOf } from "./names.ts";
import { APPROVED, inlinePart, reviewPart } from "./reviews.ts";
import * as shapes from "./shapes.ts";

export async function lookUp(app: App, event: Incoming): Promise<Incoming[]> {
  const { kind, sender } = event;
  const repository = event.source.slice("github:".length);
  if (kind === "pushed" && !event.pull)
    return [event, ...((await conflicts(app, repository, event).catch(ifMissing)) ?? [])];
  if (kind === "readers" && event.readers !== "public") {
    // Webhooks come in any order, and a late one must not make a public repository look private.
    const now = await app.in(repository).call("GET", shapes.repository).catch(ifMissing);
    return [now?.private === false ? { ...event, readers: "public" } : event];
  }
  const needsWork = (kind === "message" && sender.kind === "person") || (kind === "review" && sender.kind !== "self");
  if (!needsWork) return [event];
  const client = app.in(repository);
  const [writes, events] = await Promise.all([
    app.canWrite(repository, sender.account, client.signal),
    kind === "review" ? wholeReview(client, event, app.slug) : withPull(client, event),
  ]);
  return events.map((found) =>
    found.sender.account === sender.account ? { ...found, sender: { ...sender, writes } } : found,
  );
}

async function withPull(client: Client, event: Incoming): Promise<Incoming[]> {
  if (!event.address.onPull) return [event];
  const { repository, number } = placeOf(event.address);
  const pull = await client.call(`GET /pulls/${number}`, shapes.pull).catch(ifMissing);
  return [{ ...event, ...(pull && pullFields(pull, repository)) }];
}

/** A review comes as one webhook, and one more for each comment, in any order. The first to arrive brings it all. */
async function wholeReview(client: Client, event: Incoming, slug: string): Promise<Incoming[]> {
  const at = placeOf(event.address);
  const path = `/pulls/${at.number}`;
  const [review, all = []] = await Promise.all([
    at.review && at.kind !== "review"
      ? client.call(`GET ${path}/reviews/${at.review}`, shapes.review).catch(ifMissing)
      : undefined,
    // The review's own list of comments lacks their line numbers.
    client.list(`${path}/comments`, shapes.inline).catch(ifMissing),
  ]);
  const comments = all.filter((comment) => at.review && comment.pull_request_review_id === at.review);
  const { to: _to, quoted: _quoted, ...shared } = event;
  const parts = [
    ...(review ? [reviewPart(at, review, slug)] : []),
    ...comments.map((comment) => inlinePart(at, comment, slug)),
  ];
  const events = parts.map((part): Incoming => (part.key === event.key ? event : { ...shared, ...part }));
  if (!events.includes(event)) events.splice(at.kind === "review" ? 0 : events.length, 0, event);
  const said = events.flatMap((found): Incoming[] => {
    const isBare = found.text === "" || (found.text === APPROVED && events.length === 1);
    if (found.address.kind !== "review" || found.to === "us" || !isBare) return [found];
    return found === event ? [{ ...event, kind: "unused", reason: "a review with no words of its own" }] : [];
  });
  return withReplies(said, all, slug);
}

/** GitHub ties each reply to its thread's first comment. What it answers is the last one there by somebody else. */
function withReplies(events: Incoming[], all: shapes.Inline[], slug: string): Incoming[] {
  const threads = Map.groupBy(all, (comment) => comment.in_reply_to_id ?? comment.id);
  return events.map((event) => {
    const at = placeOf(event.address);
    const answered = threads
      .get(at.root ?? 0)
      ?.findLast(({ id, user }) => id < (at.id ?? 0) && user.login !== event.sender.name);
    if (!answered) return event;
    const isOurs = senderOf(answered.user, slug).kind === "self";
    return { ...event, replyTo: keyOf({ ...at, id: answered.id }), to: event.to ?? (isOurs ? "us" : undefined) };
  });
}

/** GitHub sends no event when a push to the base leaves a pull request in conflict. */
async function conflicts(app: App, repository: string, push: Incoming): Promise<Incoming[]> {
  const client = app.in(repository);
  const open = await client.list("/pulls", shapes.pull, { state: "open", base: push.branch });
  const ours = open.filter(({ user }) => senderOf(user, app.slug).kind === "self");
  const pulls = await Promise.all(ours.map(({ number }) => client.call(`GET /pulls/${number}`, shapes.pull)));
  if (pulls.some(({ state, mergeable }) => state === "open" && mergeable === null)) {
    throw new ServiceError("later", "GitHub is still working out whether a pull request merges.");
  }
  return pulls
    .filter(({ state, mergeable }) => state === "open" && mergeable === false)
    .map((pull) => {
      const address = { repository, number: pull.number };
      return {
        ...push,
        ...pullFields(pull, repository),
        key: `${threadOf(address)}:conflict:${pull.head.sha}:${push.commit}`,
        kind: "conflict",
        thread: threadOf(address),
        title: pull.title,
        url: pull.html_url,
        text: `#${pull.number} conflicts with ${pull.base.ref}.`,
        commit: pull.head.sha,
        address,
      };
    });
}

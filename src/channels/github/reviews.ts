/** A review's parts as events: the same whether they come from a webhook or from the REST API. */
import type { Incoming } from "../../core/incoming.ts";
import { readWords } from "./mentions.ts";
import { keyOf, type Place, senderOf } from "./names.ts";
import type { Inline, Review } from "./shapes.ts";

const MAX_HUNK_LINES = 20;
export const APPROVED = "(Approved.)";
const VERDICTS: Record<string, string> = { approved: APPROVED, changes_requested: "(Requested changes.)" };

export type Part = Pick<Incoming, "key" | "kind" | "sender" | "text" | "to" | "address" | "url" | "quoted">;

export const withVerdict = (words: string, { state }: Review): string => `${words}\n\n${VERDICTS[state] ?? ""}`.trim();

export function reviewPart({ repository, number }: Place, review: Review, slug: string): Part {
  const address = { repository, number, kind: "review", id: review.id, review: review.id } as const;
  const { text, to } = readWords(review.body, slug);
  const sender = senderOf(review.user, slug);
  return {
    key: keyOf(address),
    kind: "review",
    sender,
    text: withVerdict(text, review),
    to,
    address,
    url: review.html_url,
  };
}

export const lineOf = ({ path, line, original_line }: Inline): string =>
  [path, line ?? original_line].filter(Boolean).join(":");

export function inlinePart({ repository, number }: Place, comment: Inline, slug: string): Part {
  const { id, in_reply_to_id: root, pull_request_review_id: review } = comment;
  const address = { repository, number, kind: "inline", id, root: root ?? id, ...(review && { review }) } as const;
  // A hunk ends at the commented line, and may begin far above it.
  const hunk = comment.diff_hunk.split("\n").slice(-MAX_HUNK_LINES).join("\n");
  return {
    key: keyOf(address),
    kind: "review",
    sender: senderOf(comment.user, slug),
    ...readWords(comment.body, slug),
    address,
    url: comment.html_url,
    quoted: { from: comment.path, text: `${lineOf(comment)}\n${hunk}` },
  };
}

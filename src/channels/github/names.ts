/** How GitHub's people, messages and pull requests are named in the ledger. */
import * as z from "zod";
import type { Address, Pull, Sender } from "../../core/incoming.ts";
import { ServiceError } from "../errors.ts";
import type { PullData, User } from "./shapes.ts";

const place = z.object({
  repository: z.string(),
  number: z.number(),
  /** The message. Absent for the issue as a whole. */
  kind: z.enum(["opening", "comment", "review", "inline"]).optional(),
  id: z.number().optional(),
  /** The first comment of an inline thread: the only one that takes replies. */
  root: z.number().optional(),
  review: z.number().optional(),
});

/** What an `Address` holds on GitHub. */
export type Place = z.infer<typeof place>;

export function placeOf(address: Address): Place {
  const { data } = place.safeParse(address);
  if (!data) throw new ServiceError("never", "This event has no issue or pull request to answer in.");
  return data;
}

export const threadOf = ({ repository, number }: Place): string => `github:${repository}#${number}`;
export const keyOf = (at: Place): string => `${threadOf(at)}:${at.kind}:${at.id ?? at.number}`;

/** The REST path of the comment that a key names. */
export function commentPath(key: string): string {
  const [kind, id] = key.split(":").slice(-2);
  return `/${kind === "inline" ? "pulls" : "issues"}/comments/${id}`;
}

export function senderOf({ login, type }: User, slug: string): Sender {
  const id = login.toLowerCase();
  const kind = id === `${slug}[bot]` ? "self" : type === "Bot" || id.endsWith("[bot]") ? "bot" : "person";
  return { account: `github:${id}`, name: login, kind };
}

export function pullFields({ number, head, base }: PullData, repository: string): { pull: Pull; branch?: string } {
  const fork = head.repo?.full_name.toLowerCase() !== repository.toLowerCase();
  return { pull: { number, head: head.ref, base: base.ref, fork }, ...(!fork && { branch: head.ref }) };
}

import * as z from "zod";
import { MAX_DRAFT_CHARS } from "../../core/mail/drafts.ts";
import { find, list, type Page } from "../../ledger/lists.ts";
import { fail } from "../context.ts";
import { type Call, done, NOTHING, route } from "./route.ts";
import type { Draft } from "./shapes.ts";

/** Only their owner sees drafts, even among admins. */
const ownedBy = async ({ core, viewer }: Call): Promise<{ mailbox: string }> => ({
  mailbox: (await core("mailboxIdOf", { account: viewer.account })) ?? "",
});

export async function waitingDrafts(call: Call, page: Page): Promise<{ items: Draft[]; next: number | null }> {
  const { items, next } = await list(call.env.DB, "drafts", page, { state: "waiting", ...(await ownedBy(call)) });
  return {
    items: items.map((draft) => ({ ...draft, to: String(draft.address.to), subject: String(draft.address.subject) })),
    next,
  };
}

export const draftRoutes = [
  route(
    "put /drafts/:id",
    "Send one of the caller's drafts, in their own wording if `text` is given, or discard it.",
    {
      input: { id: z.string(), approve: z.boolean(), text: z.string().trim().min(1).max(MAX_DRAFT_CHARS).optional() },
      output: NOTHING,
      forMembers: true,
    },
    async ({ id, approve, text }, call) => {
      if (!(await find(call.env.DB, "drafts", { id, ...(await ownedBy(call)) }))) fail(404, "You have no such draft.");
      const verdict = { account: call.viewer.account, draft: id, text };
      return call.core(approve ? "sendDraft" : "discardDraft", verdict).then(done);
    },
  ),
];

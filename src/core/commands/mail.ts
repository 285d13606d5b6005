/** A member's mail addresses, calendars and drafts. */
import { type Books, refuse } from "../books.ts";
import { channelOf } from "../incoming.ts";
import { discardDraft, redoDraft, sendDraft } from "../mail/drafts.ts";
import { isMailAddress, mailboxOf, newInbox, newSecret, tagged } from "../mail/mailboxes.ts";
import type { Mailbox } from "../mail/records.ts";
import { SPACE } from "../records.ts";
import { schedulesOf } from "../schedules/own.ts";
import { type Command, type Invocation, requireDirect, requireTeam } from "./command.ts";

const MAX_FEEDS = 3;
const MAX_FEED_CHARS = 2000;
const MAX_WISH_CHARS = 2000;
const FEED = /(?:https?|webcals?):\/\/[^\s<>()[\]`|]+/gi;

/** Whoever learns a secret address must not be able to keep it, or to approve what they had drafted. */
function requireChat(invocation: Invocation): void {
  requireTeam(invocation);
  if (channelOf(invocation.trigger.source) === "mail") refuse("Say that in chat or in the panel, not by mail.");
}

/** The sender's mailbox. From now on, its notices come to this conversation. */
function ownMailbox(invocation: Invocation): Mailbox {
  requireChat(invocation);
  requireDirect(invocation);
  const { books, trigger, person } = invocation;
  const unused = { address: null, secret: null, inbox: null, feeds: [], polledAt: 0, trouble: "" };
  const fresh = { ...unused, id: trigger.account, space: SPACE, arrivals: { own: [], letters: [] } };
  return books.put("mailboxes", { ...(mailboxOf(books, person) ?? fresh), homeId: trigger.id });
}

/** What was set with a secret address must not outlive it. Returns a sentence that says so, if there was any. */
function endMailedSchedules({ books, person }: Invocation): string {
  const ids = schedulesOf(books, person).flatMap(({ id, source }) => (channelOf(source) === "mail" ? id : []));
  for (const id of ids) books.patch("schedules", id, { state: "cancelled", reason: "its mail address was given up" });
  return ids.length > 0 ? ` The schedules that were set by mail have ended: ${ids.join(", ")}.` : "";
}

const mail: Command = {
  usage: "/mail [YOUR_ADDRESS|renew|off]",
  about: "get your personal mail addresses",
  takes: /^(renew|off|\S+@\S+)?$/i,
  run(invocation) {
    const { books, words } = invocation;
    const { id, address: known, secret: old } = ownMailbox(invocation);
    const word = words[0]?.toLowerCase();
    if (word === "off") {
      books.patch("mailboxes", id, { address: null, secret: null, inbox: null });
      return `Your addresses take no more mail.${endMailedSchedules(invocation)}`;
    }
    const ours = books.policy.mailAddress ?? refuse("Mail is not set up. An admin can set MAIL_ADDRESS.");
    // Chat services turn an address into a link.
    const typed = word?.replace(/\\/g, "").match(/[^\s<>()[\]:|`]+@[^\s<>()[\]|`]+/)?.[0];
    const address = typed ?? known ?? refuse("Tell me the address that you write from: `/mail you@example.com`.");
    if (!isMailAddress(address) || address.replace(/\+[^@]*/, "") === ours) refuse("That cannot be your address.");
    const renews = word === "renew" || address !== known || !old;
    const fields = renews ? { address, secret: newSecret(books), inbox: newInbox(books) } : {};
    const { secret, inbox } = books.patch("mailboxes", id, fields);
    return [
      `Write to me from \`${address}\` at \`${tagged(ours, secret ?? "")}\`. Keep that address secret: it speaks as you.`,
      `Forward mail and invitations to \`${tagged(ours, inbox ?? "")}\`, and I draft replies here for you to approve.`,
      `\`/mail renew\` replaces both.${renews ? endMailedSchedules(invocation) : ""}`,
    ].join("\n\n");
  },
};

/** Runs even if the command is refused, so that the ledger's messages never show a feed's address. */
export function hideFeeds(books: Books, id: string): void {
  books.patch("triggers", id, { text: books.must("triggers", id).text.replace(FEED, "[secret address]") });
}

const calendar: Command = {
  usage: "/calendar [URL|off]",
  about: "connect your calendar by its secret iCalendar address",
  takes: /^(off|\S+:\/\/\S+)?$/i,
  run(invocation) {
    const { books, trigger, words } = invocation;
    const { id, feeds: known } = ownMailbox(invocation);
    const typed = trigger.text.replace(/\\/g, "").match(FEED)?.at(-1);
    const url = typed && typed.length <= MAX_FEED_CHARS && URL.parse(typed.replace(/^webcals?/i, "https"))?.href;
    const isOff = words[0]?.toLowerCase() === "off";
    if (words.length > 0 && !isOff && !url) refuse("Give an address that starts with https:// or webcal://.");
    const feeds = isOff ? [] : [...new Set([...known, ...(url ? [url] : [])])];
    if (feeds.length > MAX_FEEDS) refuse(`You can have ${MAX_FEEDS} calendars. \`/calendar off\` removes them all.`);
    books.patch("mailboxes", id, { feeds, polledAt: 0, trouble: "" });
    if (feeds.length === 0) return "No calendar is connected.";
    const hosts = feeds.map((feed) => `\`${new URL(feed).hostname}\``).join(", ");
    return `Your calendars are at ${hosts}. I tell you here if one cannot be read.`;
  },
};

function verdictOf(invocation: Invocation): { account: string; draft: string } {
  requireChat(invocation);
  return { account: invocation.trigger.account, draft: invocation.words[0]?.toLowerCase() ?? "" };
}

const send: Command = {
  usage: "/send d1",
  about: "send your draft exactly as shown",
  takes: /^d\d+$/i,
  run(invocation) {
    sendDraft(invocation.books, verdictOf(invocation));
    return "Approved. I tell you if it cannot be sent.";
  },
};

const discard: Command = {
  usage: "/discard d1",
  about: "drop your draft",
  takes: /^d\d+$/i,
  run(invocation) {
    discardDraft(invocation.books, verdictOf(invocation));
    return "Dropped.";
  },
};

const redo: Command = {
  usage: "/redo d1 WISH",
  about: "have your draft rewritten",
  takes: /^d\d+ .+$/i,
  run(invocation) {
    const wish = invocation.trigger.text.replace(/^.*?d\d+\s+/is, "").slice(0, MAX_WISH_CHARS);
    redoDraft(invocation.books, { ...verdictOf(invocation), wish });
    return "I will show you a new draft.";
  },
};

export const mailCommands = { mail, calendar, send, discard, redo };

import { expect, test } from "vitest";
import { Books } from "../../src/core/books.ts";
import { say } from "../../src/core/effects.ts";
import { requests } from "../../src/core/requests.ts";
import { ownSettings, policyOf } from "../../src/settings.ts";

const ACCOUNT = "slack:U1";

/** A member's mailbox, and a letter in it that awaits its turn. */
function withLetter() {
  const values = { ADMIN_TOKEN: "a".repeat(8), FRONTDESK_SECRET: "b".repeat(8), MAIL_ADDRESS: "desk@desk.example" };
  const policy = policyOf(ownSettings.parse(values), values);
  const books = new Books({ find: () => [] }, { policy, now: 0, entropy: "c".repeat(32), routerReserved: 0 });
  const hear = (source, account, more) => {
    const sender = { account, name: account, kind: "person" };
    const event = { key: source, kind: "message", source, thread: source, sender, text: "", address: {}, ...more };
    return books.must("triggers", requests.receive(books, { events: [event] })[0].trigger);
  };
  requests.setRole(books, { account: ACCOUNT, role: "member" });
  hear("slack:D1", ACCOUNT, { readers: "direct", to: "us", text: "/mail member@team.example" });
  const address = { to: "guest@outside.example", subject: "Hello" };
  const letter = hear("mail:p1:guest@outside.example", "mail:guest", { letter: { mailbox: ACCOUNT }, address });
  return { books, letter };
}

function approved() {
  const { books, letter } = withLetter();
  requests.answerLetter(books, { trigger: letter.id, window: letter.audience, about: "A mail", text: "Yes." });
  const [{ id }] = books.where("drafts", "state", "waiting");
  requests.sendDraft(books, { account: ACCOUNT, draft: id });
  return { books, effect: books.must("drafts", id).effectId };
}

test("the outbox sends an outsider nothing unapproved, even on an admin's word", () => {
  const { books, letter } = withLetter();
  expect(letter.audience).toMatch(/^guest:/);
  const { id: effect } = say(books, letter, "A line from anywhere");
  expect(requests.lease(books, { effect })).toBeNull();
  requests.unpark(books, { effect, retry: true });
  expect(requests.lease(books, { effect })).toBeNull();
  expect(books.must("effects", effect).reason).toMatch(/has not approved/);
});

test.each([
  ["leaves", () => {}, true],
  ["stays if its text changed", (books, effect) => books.patch("effects", effect, { text: "Yes. And more." }), false],
  ["stays if its owner was removed", (books) => requests.setRole(books, { account: ACCOUNT, role: "removed" }), false],
])("an approved draft %s", (_, change, leaves) => {
  const { books, effect } = approved();
  change(books, effect);
  expect(requests.lease(books, { effect }) !== null).toBe(leaves);
});

test("past the day's cap, letters await no model, and their owner is told once", () => {
  const { books, letter } = withLetter();
  const { source, threadId: thread, detail } = letter;
  const sender = { account: source, name: "Guest", kind: "person" };
  const event = { kind: "message", source, thread, sender, text: "", ...detail };
  requests.receive(books, { events: Array.from({ length: 60 }, (_, key) => ({ ...event, key: `mail:${key}` })) });
  expect(books.where("triggers", "outcome", "pending")).toHaveLength(50);
  expect(books.where("effects", "state", "pending").filter(({ text }) => text.includes("no draft"))).toHaveLength(1);
});

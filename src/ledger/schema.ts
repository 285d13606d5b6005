import { index, integer, primaryKey, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Mailbox, MailDraft } from "../core/mail/records.ts";
import type * as rows from "../core/records.ts";

const id = () => text().primaryKey();
const words = <T extends string = string>() => text().$type<T>().notNull();
const whole = () => integer().notNull();
const flag = () => integer({ mode: "boolean" }).notNull();
const json = <T>() => text({ mode: "json" }).$type<T>();

/** The guard: one row, whose version each commit must find as it left it. */
export const head = sqliteTable("head", { id: integer().primaryKey(), version: whole() });

/** One row: what the set-up page stored, encrypted as a whole. */
export const settings = sqliteTable("settings", { id: integer().primaryKey(), sealed: words() });

export const spaces = sqliteTable("spaces", {
  id: id(),
  paused: flag(),
  origin: text(),
  raised: json<rows.Space["raised"]>(),
});

export const counters = sqliteTable("counters", { id: id().$type<rows.Counter["id"]>(), value: whole() });

export const people = sqliteTable("people", {
  id: id(),
  space: words(),
  name: words(),
  role: text().$type<rows.Person["role"]>(),
  accounts: json<rows.Account[]>().notNull(),
  zone: text(),
});

export const sources = sqliteTable("sources", {
  id: id(),
  space: words(),
  name: words(),
  readers: words<rows.Source["readers"]>(),
  epoch: whole(),
  changedAt: whole().default(0),
  personId: text(),
  mode: words<rows.Source["mode"]>(),
  team: flag(),
  bots: json<string[]>().notNull(),
  repository: text(),
  awaiting: text(),
  greeted: json<string[]>().notNull(),
});

export const threads = sqliteTable("threads", {
  id: id(),
  space: words(),
  source: words(),
  title: text(),
  flat: flag(),
  pull: json<rows.Thread["pull"]>(),
  recent: json<string[]>().notNull(),
  awaiting: text(),
  botWakes: whole(),
});

export const triggers = sqliteTable(
  "triggers",
  {
    seq: integer().primaryKey(),
    id: words().unique(),
    key: words().unique(),
    space: words(),
    kind: words<rows.Trigger["kind"]>(),
    source: words(),
    threadId: words(),
    audience: words(),
    account: words(),
    from: words(),
    personId: text(),
    standing: words<rows.Trigger["standing"]>(),
    addressed: words<rows.Trigger["addressed"]>(),
    text: words(),
    at: whole(),
    outcome: words<rows.Outcome>(),
    reason: words(),
    ticketId: text(),
    detail: json<rows.TriggerDetail>().notNull(),
  },
  (table) => [
    index("triggers_thread").on(table.threadId),
    index("triggers_outcome").on(table.outcome),
    index("triggers_audience").on(table.audience),
    index("triggers_audience_outcome").on(table.audience, table.outcome),
    index("triggers_ticket").on(table.ticketId),
  ],
);

export const tickets = sqliteTable(
  "tickets",
  {
    seq: integer().primaryKey(),
    id: words().unique(),
    space: words(),
    title: words(),
    note: words(),
    audience: words(),
    threadId: words(),
    mandate: json<rows.Mandate>().notNull(),
    state: words<rows.TicketState>(),
    waiting: text(),
    active: flag(),
    machineId: text(),
    lent: json<string[]>().notNull(),
    inbox: json<rows.InboxItem[]>().notNull(),
    inboxSeq: whole(),
    owed: json<string[]>().notNull(),
    work: json<rows.Ticket["work"]>().notNull(),
    ciFixes: whole(),
    spent: json<rows.Spent>().notNull(),
    reserved: whole(),
    revision: whole(),
    briefAt: integer(),
    generation: whole(),
    halting: json<string[]>().notNull(),
    status: json<rows.Ticket["status"]>().notNull(),
    lastRequest: text(),
    summary: text(),
    createdAt: whole(),
    updatedAt: whole(),
  },
  (table) => [index("tickets_active").on(table.active), index("tickets_state").on(table.state)],
);

export const subscriptions = sqliteTable(
  "subscriptions",
  { id: id(), ticketId: words(), threadId: words(), active: flag() },
  (table) => [index("subscriptions_thread").on(table.threadId), index("subscriptions_ticket").on(table.ticketId)],
);

export const effects = sqliteTable(
  "effects",
  {
    id: id(),
    seq: whole(),
    space: words(),
    lane: words(),
    source: words(),
    threadId: words(),
    audience: words(),
    action: json<rows.Action>().notNull(),
    kind: words<rows.Effect["kind"]>(),
    text: words(),
    byCode: flag(),
    ticketId: text(),
    triggerId: text(),
    state: words<rows.Effect["state"]>(),
    reason: text(),
    dueAt: whole(),
    attempts: whole(),
    unsure: whole(),
    messageKey: text(),
    createdAt: whole(),
  },
  (table) => [
    index("effects_state").on(table.state),
    index("effects_thread").on(table.threadId, table.seq),
    index("effects_audience").on(table.audience, table.seq),
    index("effects_message").on(table.messageKey),
  ],
);

export const machines = sqliteTable(
  "machines",
  {
    id: id(),
    space: words(),
    name: words(),
    kind: words<rows.Machine["kind"]>(),
    ownerId: text(),
    onDemand: flag(),
    tokenHash: words(),
    offer: json<rows.Machine["offer"]>(),
    online: flag(),
    revoked: flag(),
    seenAt: whole(),
    createdAt: whole(),
  },
  (table) => [index("machines_revoked").on(table.revoked), index("machines_online").on(table.online)],
);

export const mailboxes = sqliteTable("mailboxes", {
  id: id(),
  space: words(),
  address: text(),
  secret: text(),
  inbox: text(),
  homeId: words(),
  feeds: json<string[]>().notNull(),
  polledAt: whole(),
  trouble: words(),
  arrivals: json<Mailbox["arrivals"]>().notNull(),
});

export const drafts = sqliteTable(
  "drafts",
  {
    id: id(),
    space: words(),
    mailbox: words(),
    audience: words(),
    triggerId: words(),
    source: words(),
    threadId: words(),
    address: json<MailDraft["address"]>().notNull(),
    about: words(),
    text: words(),
    state: words<MailDraft["state"]>(),
    effectId: text(),
    createdAt: whole(),
  },
  (table) => [index("drafts_state").on(table.state), index("drafts_effect").on(table.effectId)],
);

/** Attachments, which no decision reads. The mail channel writes them itself. */
export const mailFiles = sqliteTable(
  "mail_files",
  { ref: words(), piece: whole(), at: whole(), data: words() },
  (table) => [primaryKey({ columns: [table.ref, table.piece] }), index("mail_files_at").on(table.at)],
);

export const additions = sqliteTable("additions", {
  id: id(),
  role: words<rows.Addition["role"]>(),
  version: whole(),
  text: words(),
  by: words(),
  triggerId: text(),
  at: whole(),
  current: flag(),
});

export const codes = sqliteTable("codes", {
  id: id(),
  grants: words<rows.Code["grants"]>(),
  personId: words(),
  expiresAt: whole(),
});

export const schedules = sqliteTable(
  "schedules",
  {
    seq: integer().primaryKey(),
    id: words().unique(),
    space: words(),
    kind: words<rows.Schedule["kind"]>(),
    text: words(),
    cron: text(),
    zone: words(),
    nextAt: whole(),
    account: words(),
    triggerId: words(),
    source: words(),
    threadId: words(),
    audience: words(),
    state: words<rows.Schedule["state"]>(),
    reason: text(),
    lastRun: text(),
  },
  (table) => [index("schedules_state").on(table.state)],
);

export const usage = sqliteTable(
  "usage",
  {
    id: id(),
    day: words(),
    ticketId: text(),
    calls: whole(),
    input: whole(),
    cached: whole(),
    output: whole(),
    cost: whole(),
    charge: whole(),
    byRule: flag().default(false),
  },
  (table) => [index("usage_day").on(table.day)],
);

export const rules = sqliteTable("rules", {
  seq: integer().primaryKey(),
  id: words().unique(),
  space: words(),
  text: words(),
  mode: words<rows.Rule["mode"]>(),
  sources: json<string[]>().notNull(),
  on: json<rows.Occasion[]>().notNull(),
  words: json<string[]>().notNull(),
  strangers: flag(),
  repository: text(),
  dailyCap: whole(),
  personId: words(),
  history: json<rows.Revision[]>().notNull(),
  acted: json<rows.Rule["acted"]>().notNull(),
  trial: json<string[]>().notNull(),
});

export const verdicts = sqliteTable(
  "verdicts",
  {
    id: id(),
    ruleId: words(),
    version: whole(),
    triggerId: words(),
    threadId: words(),
    audience: words(),
    action: words<rows.Verdict["action"]>(),
    quote: words(),
    text: words(),
    outcome: words<rows.Verdict["outcome"]>(),
    reason: words(),
    ticketId: text(),
    mark: text().$type<rows.Verdict["mark"]>(),
    at: whole(),
  },
  (table) => [index("verdicts_rule").on(table.ruleId)],
);

import * as z from "zod";
import { roleOf } from "../../core/people.ts";
import { SPACE } from "../../core/records.ts";
import { list } from "../../ledger/lists.ts";
import { Offer } from "../../protocol/frames.ts";
import { fail } from "../context.ts";
import { route } from "./route.ts";

const MAX_PAGE = 1000;
const paging = {
  limit: z.coerce.number().int().min(1).max(MAX_PAGE).default(100),
  after: z.coerce.number().int().optional().describe("The last page's `next`"),
};
const pageOf = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.object({ items: z.array(z.object(shape)), next: z.number().nullable() });
const [text, maybe, number, flag] = [z.string(), z.string().nullable(), z.number(), z.boolean()];
const spent = { calls: number, input: number, cached: number, output: number, cost: number, charge: number };

const ticket = {
  id: text,
  title: text,
  state: text,
  waiting: maybe,
  summary: maybe,
  threadId: text,
  machineId: maybe,
  mandate: z.object({
    personId: text,
    triggerId: text,
    repositories: z.array(z.object({ name: text, branch: text })),
    outlets: z.record(text, text),
    budget: number,
    maxSteps: number,
  }),
  work: z.record(text, z.object({ pull: z.object({ number, url: text.optional(), state: text }).optional() })),
  spent: z.object(spent),
  createdAt: number,
  updatedAt: number,
};
const trigger = {
  id: text,
  kind: text,
  threadId: text,
  account: text,
  from: text,
  text,
  at: number,
  outcome: text,
  reason: text,
  ticketId: maybe,
};
const effect = {
  id: text,
  kind: text,
  threadId: text,
  text,
  state: text,
  reason: maybe,
  attempts: number,
  ticketId: maybe,
  createdAt: number,
};
const machine = {
  id: text,
  name: text,
  kind: text,
  ownerId: maybe,
  offer: Offer.nullable(),
  online: flag,
  revoked: flag,
  seenAt: number,
};
const person = { id: text, name: text, role: text, accounts: z.array(z.object({ id: text })) };
const source = { id: text, name: text, readers: text, mode: text, team: flag, bots: z.array(text), repository: maybe };

export const listRoutes = [
  route(
    "get /tickets",
    "Tickets, newest first. Money is in millionths of a dollar.",
    { input: paging, output: pageOf(ticket) },
    (page, { env }) => list(env.DB, "tickets", page),
  ),
  route(
    "get /tickets/:id",
    "One Ticket.",
    { input: { id: text }, output: z.object(ticket) },
    async ({ id }, { env }) => {
      return (await list(env.DB, "tickets", { limit: 1 }, { id })).items[0] ?? fail(404, "There is no such Ticket.");
    },
  ),
  route(
    "get /tickets/:id/transcript",
    "A page of what the Ticket's Worker read and did.",
    {
      input: { id: z.string().regex(/^T\d+$/), from: z.coerce.number().int().min(0).default(0) },
      output: z.object({ messages: z.array(z.unknown()) }),
    },
    async ({ id, from }, { env }) => ({ messages: (await env.SESSION.getByName(id).transcript(from)) as unknown[] }),
  ),
  route(
    "get /triggers",
    "Triggers, newest first, each with what came of it and why.",
    { input: { ...paging, outcome: text.optional() }, output: pageOf(trigger) },
    ({ outcome, ...page }, { env }) => list(env.DB, "triggers", page, { outcome }),
  ),
  route(
    "get /effects",
    "Effects, newest first. `state=parked` lists those that could not be sent.",
    { input: { ...paging, state: text.optional() }, output: pageOf(effect) },
    ({ state, ...page }, { env }) => list(env.DB, "effects", page, { state }),
  ),
  route("get /machines", "Machines, newest first.", { input: paging, output: pageOf(machine) }, (page, { env }) =>
    list(env.DB, "machines", page),
  ),
  route(
    "get /people",
    "People, newest first.",
    { input: paging, output: pageOf(person) },
    async (page, { env, policy }) => {
      const { items, next } = await list(env.DB, "people", page);
      return { items: items.map((item) => ({ ...item, role: roleOf(policy, item) })), next };
    },
  ),
  route(
    "get /sources",
    "Repositories and conversations, newest first.",
    { input: paging, output: pageOf(source) },
    (page, { env }) => list(env.DB, "sources", page),
  ),
  route(
    "get /usage",
    "Model calls by day, for the Router and for each Ticket.",
    { input: paging, output: pageOf({ day: text, ticketId: maybe, ...spent }) },
    (page, { env }) => list(env.DB, "usage", page),
  ),
  route(
    "get /spaces",
    "Spaces. There is one.",
    { input: paging, output: pageOf({ id: text, paused: flag }) },
    async (page, { env }) => {
      const { items } = await list(env.DB, "spaces", page);
      return { items: items.length > 0 ? items : [{ id: SPACE, paused: false }], next: null };
    },
  ),
];

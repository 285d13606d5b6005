/** `recall` and `search` over the ledger, which both roles have. */
import * as z from "zod";
import type { Audience } from "../core/audience.ts";
import { refuse } from "../core/books.ts";
import type { Ticket } from "../core/records.ts";
import { pullLinks } from "../core/status.ts";
import type { History, Said } from "../ledger/history.ts";
import { asText, firstWords, spill, tag } from "./markup.ts";

const PAGE_CHARS = 8000;
const NEIGHBOURS = 6;
const THREAD_MESSAGES = 20;

export const recallArguments = {
  id: z.string().trim().min(1).max(2000),
  from: z.int().min(0).optional().describe("Characters to skip"),
};
export const searchArguments = { query: z.string().min(1) };

export function describeTicket(ticket: Ticket, visible: Audience[]): string {
  const { id, waiting, audience, title, threadId, mandate } = ticket;
  const state = mandate.quiet ? `${ticket.state}, unasked and unannounced` : ticket.state;
  if (visible.includes(audience)) {
    return asText(
      [`${id} ${state}${waiting ? ` (${waiting})` : ""}: ${title}`, `from ${threadId}`, ...pullLinks(ticket)].join(
        "; ",
      ),
    );
  }
  const isVisible = (name: string): boolean => visible.includes(mandate.outlets[`github:${name}`] ?? "");
  const work = Object.fromEntries(Object.entries(ticket.work).filter(([name]) => isVisible(name)));
  return [`${id} ${state}`, ...pullLinks({ ...ticket, work })].join("; ");
}

export function describeSaid(said: Said, maxChars: number): string {
  const { id, threadId: thread, ticketId: ticket } = said;
  const [from, at, outcome] = "lane" in said ? ["frontdesk", said.createdAt] : [said.from, said.at, said.outcome];
  const on = new Date(at).toISOString().slice(0, 10);
  const text = maxChars <= 200 ? firstWords(said.text, maxChars) : spill(said.text, maxChars, id);
  return tag("context", { id, from, on, thread, outcome, ticket }, text);
}

export function page(text: string, id: string, from = 0): string {
  const end = from + PAGE_CHARS;
  const more = end < text.length ? `\n[${text.length - end} more characters: recall {"id":"${id}","from":${end}}]` : "";
  return `${text.slice(from, end).toWellFormed()}${more}`;
}

export async function recall(
  history: History,
  visible: Audience[],
  { id, from }: { id: string; from?: number },
): Promise<string> {
  const unknown = (): never => refuse(`Nothing called ${id} can be seen from here.`);
  const lines = (tickets: Ticket[], said: Said[], maxChars: number): string[] => [
    ...tickets.map((ticket) => describeTicket(ticket, visible)),
    ...said.map((item) => describeSaid(item, maxChars)),
  ];
  if (/^T\d+$/.test(id)) {
    const ticket = (await history.ticket(id)) ?? unknown();
    const [origin, latest] = await Promise.all([
      history.message(ticket.mandate.triggerId),
      history.ofTicket(id, THREAD_MESSAGES / 2),
    ]);
    const said = origin ? [origin, ...latest.filter((item) => item.id !== origin.id)] : latest;
    return lines([ticket], said, 600).join("\n");
  }
  if (/^[me]\d+(-\d+)?$/.test(id)) {
    const said = (await history.message(id)) ?? unknown();
    const text = asText(page(said.text, id, from));
    if (from) return text;
    const [tickets, around] = await Promise.all([
      history.ticketsOn(said.threadId),
      history.thread(said.threadId, NEIGHBOURS, said.seq + NEIGHBOURS * 3),
    ]);
    return [
      describeSaid({ ...said, text: "" }, 0),
      text,
      "Around it:",
      ...lines(
        tickets,
        around.filter((item) => item.id !== id),
        200,
      ),
    ].join("\n");
  }
  const [tickets, said] = await Promise.all([history.ticketsOn(id), history.thread(id, THREAD_MESSAGES)]);
  return said.length > 0 ? lines(tickets, said, 400).join("\n") : unknown();
}

export async function search(history: History, visible: Audience[], query: string): Promise<string> {
  const { tickets, said } = await history.search(query);
  const lines = [
    ...tickets.map((ticket) => describeTicket(ticket, visible)),
    ...said.map((item) => describeSaid(item, 200)),
  ];
  return lines.join("\n") || "Nothing matches.";
}

/**
 * Public pages that a member linked. The address is theirs to the letter, so a model cannot carry anything out in it.
 */
import { Refusal, refuse } from "../core/books.ts";
import type { History } from "../ledger/history.ts";
import { bounded } from "./bounded.ts";
import type { Session } from "./context.ts";
import { htmlAsText } from "./html.ts";
import { addressOf, linksIn, whyNotPublic } from "./links.ts";

const MAX_PAGE_BYTES = 2 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const PAGE_TIMEOUT_MS = 15_000;
const REDIRECTS = [301, 302, 303, 307, 308];
const READABLE = /^(text\/|application\/([\w.-]+\+)?(json|xml|yaml|javascript)\b)/i;
const HEADERS = { accept: "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5", "user-agent": "frontdesk" };

async function isLinked({ store }: Session, history: History, url: URL): Promise<boolean> {
  const messages = store
    .wordsBefore(store.length)
    .join("\n")
    .matchAll(/<message id="([^"]+)"[^>]*>(.*?)<\/message>/gs);
  for (const [, id = "", text = ""] of messages) {
    const said = linksIn(text).includes(url.href) && (await history.message(id));
    if (said && "standing" in said && said.standing === "member") return true;
  }
  return false;
}

function decode(bytes: Uint8Array, type: string): string {
  const start = new TextDecoder().decode(bytes.subarray(0, 1024));
  const charset = `${type} ${/html/i.test(type) ? start : ""}`.match(/charset=["']?([\w-]+)/i)?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

async function textOf(response: Response): Promise<string> {
  const type = response.headers.get("content-type") ?? "text/plain";
  if (!response.ok || !READABLE.test(type)) {
    await response.body?.cancel();
    refuse(response.ok ? "What is there is not text." : `The page answered ${response.status}.`);
  }
  const bytes = await bounded(response, MAX_PAGE_BYTES).bytes();
  const text = /html/i.test(type) ? await htmlAsText(decode(bytes, type)) : decode(bytes, type);
  return bytes.length < MAX_PAGE_BYTES ? text : `[Only the first ${MAX_PAGE_BYTES} bytes were read.]\n${text}`;
}

async function fetchPage({ internet }: Session, first: URL): Promise<string> {
  const signal = AbortSignal.timeout(PAGE_TIMEOUT_MS);
  let url = first;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const why = whyNotPublic(url);
    if (why) refuse(`${hop > 0 ? "The page redirects to an address that" : "That address"} is not fetched: ${why}.`);
    const response = await internet.fetch(url.href, { headers: HEADERS, redirect: "manual", signal });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) return textOf(response);
    await response.body?.cancel();
    url = addressOf(location, url) ?? refuse("The page redirects to no address.");
  }
  return refuse("The page redirects too often.");
}

export async function readPage(session: Session, history: History, address: string): Promise<string> {
  const url = addressOf(address);
  if (!url || !(await isLinked(session, history, url)))
    refuse("Only an address that a member wrote in this Ticket's messages can be read, exactly as written.");
  return fetchPage(session, url).catch((error) => {
    if (error instanceof Refusal) throw error;
    return refuse("The page did not answer in time, or is not on the public internet.");
  });
}

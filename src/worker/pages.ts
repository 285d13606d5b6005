/**
 * Public pages that a member linked. The address is theirs to the letter, so a model cannot carry anything out in it.
 */
import { refuse } from "../core/books.ts";
import type { History } from "../ledger/history.ts";
import { bounded } from "../web/bounded.ts";
import { fetchPublic } from "../web/fetch.ts";
import { htmlAsText } from "../web/html.ts";
import { addressOf, linksIn } from "../web/links.ts";
import type { Session } from "./context.ts";

const MAX_PAGE_BYTES = 2 * 1024 * 1024;
const READABLE = /^(text\/|application\/([\w.-]+\+)?(json|xml|yaml|javascript)\b)/i;
const ACCEPT = "text/markdown, text/html;q=0.9, text/*;q=0.8, */*;q=0.5";

async function isLinked({ store }: Session, history: History, url: URL): Promise<boolean> {
  const messages = store.worker
    .wordsBefore(store.worker.length)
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

export async function readPage(session: Session, history: History, address: string): Promise<string> {
  const url = addressOf(address);
  if (!url || !(await isLinked(session, history, url)))
    refuse("Only an address that a member wrote in this Ticket's messages can be read, exactly as written.");
  return fetchPublic(session.internet, url, ACCEPT, textOf);
}

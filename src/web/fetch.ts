import { Refusal, refuse } from "../core/books.ts";
import { addressOf, whyNotPublic } from "./links.ts";

const MAX_REDIRECTS = 5;
const TIMEOUT_MS = 15_000;
const REDIRECTS = [301, 302, 303, 307, 308];

export type Internet = Pick<Fetcher, "fetch">;

async function follow(internet: Internet, first: URL, accept: string): Promise<Response> {
  const headers = { accept, "user-agent": "frontdesk" };
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let url = first;
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const why = whyNotPublic(url);
    if (why) refuse(`${hop > 0 ? "The page redirects to an address that" : "That address"} is not fetched: ${why}.`);
    const response = await internet.fetch(url.href, { headers, redirect: "manual", signal });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (!location) return response;
    await response.body?.cancel();
    url = addressOf(location, url) ?? refuse("The page redirects to no address.");
  }
  return refuse("The page redirects too often.");
}

/** Reads what is at a public address. Every failure is a `Refusal`, and none holds the address's path. */
export function fetchPublic<R>(
  internet: Internet,
  url: URL,
  accept: string,
  read: (response: Response) => Promise<R>,
): Promise<R> {
  return follow(internet, url, accept)
    .then(read)
    .catch((error) => {
      if (error instanceof Refusal) throw error;
      return refuse("The page did not answer in time, or is not on the public internet.");
    });
}

import { request } from "@octokit/request";
import * as z from "zod";
import { type Answer, failure, GitHubError } from "./failures.ts";

export const USER_AGENT = "frontdesk";
const PAGE_SIZE = 100;
const MAX_PAGES = 100;

type Parameters = Record<string, unknown>;
export type Reply = Answer & { data: unknown };

/** Makes an attempt with a token, and may make a second with a better one. */
export type Authorize = (attempt: (token: string) => Promise<Reply>) => Promise<Reply>;

/** Carries GitHub's clock, which tells how far off ours is when it rejects a token. */
export class Rejected extends GitHubError {
  readonly date: number;

  constructor({ message }: GitHubError, date: number) {
    super(401, "later", message);
    this.date = date;
  }
}

/** REST calls below one address, which share one deadline. A route reads `GET /path`. */
export class Client {
  readonly signal: AbortSignal;
  readonly #baseUrl: string;
  readonly #authorize: Authorize;

  constructor(baseUrl: string, authorize: Authorize, signal: AbortSignal) {
    this.#baseUrl = baseUrl;
    this.#authorize = authorize;
    this.signal = signal;
  }

  send(route: string, parameters: Parameters = {}, redirect: "follow" | "manual" = "follow"): Promise<Reply> {
    const [method, path = ""] = route.split(" ");
    const url = path.startsWith("http") ? path : this.#baseUrl + path;
    return this.#authorize((token) =>
      request(`${method} ${url}`, {
        ...parameters,
        headers: { authorization: `Bearer ${token}`, "user-agent": USER_AGENT },
        request: { signal: this.signal, redirect },
      }).catch(({ message, response }: Error & { response?: Answer }) => {
        const error = failure(message, response);
        throw error.status === 401 ? new Rejected(error, Date.parse(String(response?.headers.date))) : error;
      }),
    );
  }

  async call<T>(route: string, shape: z.ZodType<T>, parameters?: Parameters): Promise<T> {
    return parse(shape, await this.send(route, parameters));
  }

  /** Each page in turn. Only the query of a `next` link is used, so a token goes to no other address. */
  async *pages<T>(path: string, shape: z.ZodType<T>, parameters?: Parameters): AsyncGenerator<T> {
    let query: Parameters = { ...parameters, per_page: PAGE_SIZE };
    for (let page = 0; page < MAX_PAGES; page++) {
      const reply = await this.send(`GET ${path}`, query);
      yield parse(shape, reply);
      const next = /<([^<>]+)>; rel="next"/.exec(String(reply.headers.link))?.[1];
      if (!next) return;
      query = { ...query, ...Object.fromEntries(new URL(next, this.#baseUrl).searchParams) };
    }
    throw new GitHubError(0, "never", `GitHub's list is longer than ${MAX_PAGES * PAGE_SIZE} items.`);
  }

  async list<T>(path: string, item: z.ZodType<T>, parameters?: Parameters): Promise<T[]> {
    return (await Array.fromAsync(this.pages(path, z.array(item), parameters))).flat();
  }
}

function parse<T>(shape: z.ZodType<T>, { data }: Reply): T {
  const result = shape.safeParse(data);
  if (!result.success) throw new GitHubError(0, "unsure", "GitHub's answer was cut short or has an unknown shape.");
  return result.data;
}

import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { json } from "node:stream/consumers";
import { getProxyForUrl } from "proxy-from-env";

const TIMEOUT_MS = 30_000;

/** By HTTPS_PROXY and NO_PROXY. A proxy could not reach this machine's own loopback. */
export async function agentFor(url: string): Promise<http.Agent | undefined> {
  const proxy = loopbackPort(url) ? "" : getProxyForUrl(url);
  return proxy ? new (await import("https-proxy-agent")).HttpsProxyAgent(proxy) : undefined;
}

export function loopbackPort(url: string): number | undefined {
  const { hostname, port, protocol } = new URL(url);
  return ["127.0.0.1", "localhost"].includes(hostname) ? Number(port || (protocol === "https:" ? 443 : 80)) : undefined;
}

/** Rejects with the server's own `error` where it gives one. */
export async function callJson(url: string, { token, body }: { token?: string; body?: object } = {}): Promise<unknown> {
  const request = (url.startsWith("https:") ? https : http).request(url, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
    agent: await agentFor(url),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { origin } = new URL(url);
  const [response] = await once(request.end(JSON.stringify(body)), "response").catch((error) => {
    throw new Error(`${origin} cannot be reached: ${error.message || error.code}`);
  });
  const answer = (await json(response).catch(() => undefined)) as { error?: string } | undefined;
  if (response.statusCode === 200 && answer) return answer;
  throw new Error(answer?.error ?? `${origin} answered ${response.statusCode}, and not as Frontdesk does.`);
}

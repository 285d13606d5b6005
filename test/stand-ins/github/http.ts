/** Authorizes a request, and hands it to git or to a route of the API. */
import { allows } from "./auth.ts";
import { CODE_ROUTES } from "./code-routes.ts";
import { CONVERSATION_ROUTES } from "./conversation-routes.ts";
import { graphql } from "./graphql.ts";
import { isManifestRoute, manifestFlow } from "./manifests.ts";
import { PULL_ROUTES } from "./pull-routes.ts";
import { found, Refusal, refuse } from "./refusal.ts";

const PAGE_SIZE = 30;
const MAX_PAGE_SIZE = 100;

/** A route is its pattern, the permission that it needs, and a function of the request and the pattern's groups. */
const APP_ROUTES = [
  [
    "GET /app",
    "app",
    ({ site }) => ({
      json: {
        ...site.app,
        installations_count: Number([...site.repositories.values()].some((repo) => repo.installed)),
      },
    }),
  ],
  [
    "GET /repos/([^/]+/[^/]+)/installation",
    "app",
    ({ site }, name) => found(site.repository(name)?.installed) && { json: { id: 1 } },
  ],
  ["POST /app/installations/1/access_tokens", "app", ({ auth, body }) => ({ status: 201, json: auth.mint(body) })],
  ["GET /app/hook/deliveries", "app", ({ deliveries }) => ({ list: deliveries.list(), byCursor: true })],
  [
    "POST /app/hook/deliveries/(\\d+)/attempts",
    "app",
    ({ deliveries }, id) => {
      deliveries.again(id);
      return { status: 202, json: {} };
    },
  ],
];
const REPOSITORY_ROUTES = [...CODE_ROUTES, ...CONVERSATION_ROUTES, ...PULL_ROUTES];

export async function answer(parts, request, response, bytes) {
  const url = new URL(request.url, parts.site.url);
  const route = `${request.method} ${url.pathname.replace(/^\/api(\/v3)?/, "")}`;
  parts.requests.push(route);
  const handle = isManifestRoute(route) ? manifestFlow : url.pathname.startsWith("/api/") ? api : git;
  const answered = parts.oauth.handles(route)
    ? parts.oauth.answer(route, request, url, bytes)
    : handle(parts, request, url, bytes, route);
  const reply = await answered.catch((error) => {
    if (error instanceof Refusal) return error.reply;
    throw error;
  });
  parts.deliveries.send(reply.webhooks ?? []);
  await parts.hooks.beforeAnswer?.(route);
  if (reply.isDropped) return response.destroy();
  const { status = 200, headers, json, body } = reply.list ? page(reply, url) : reply;
  const type = json && { "content-type": "application/json; charset=utf-8" };
  response.writeHead(status, { date: new Date(parts.site.now()).toUTCString(), ...type, ...headers });
  response.end(json ? stringify(json) : body);
}

const stringify = (value) =>
  JSON.stringify(value, (_, field) => (typeof field === "bigint" ? `\0${field}` : field)).replace(
    /"\\u0000(\d{19})"/g,
    "$1",
  );

function page({ list, byCursor, wrap = (items) => items }, url) {
  const query = url.searchParams;
  const size = Math.min(Number(query.get("per_page")) || PAGE_SIZE, MAX_PAGE_SIZE);
  const number = Number(query.get("page") ?? 1);
  const start = byCursor ? list.findIndex(({ id }) => `v1_${id}` === query.get("cursor")) + 1 : (number - 1) * size;
  const items = list.slice(start, start + size);
  if (start + size >= list.length) return { json: wrap(items) };
  query.set(...(byCursor ? ["cursor", `v1_${items.at(-1).id}`] : ["page", number + 1]));
  return { json: wrap(items), headers: { link: `<${url}>; rel="next"` } };
}

function match(routes, route) {
  for (const [pattern, permission, handle] of routes) {
    const groups = new RegExp(`^${pattern}$`).exec(route)?.slice(1);
    if (groups) return { permission, run: (context) => handle(context, ...groups.map(decodeURIComponent)) };
  }
}

function parse(bytes) {
  try {
    return bytes.length > 0 ? JSON.parse(bytes) : {};
  } catch {
    refuse(400, "Problems parsing JSON");
  }
}

async function api(parts, { method, headers }, url, bytes, route) {
  if (!headers["user-agent"]) refuse(403, "Request forbidden by administrative rules. Send a User-Agent header.");
  const token = /^(?:bearer|token) (.+)/i.exec(headers.authorization)?.[1];
  const context = { ...parts, token, query: Object.fromEntries(url.searchParams), body: parse(bytes) };
  if (route === "POST /graphql") return graphql(context);
  const ofApp = match(APP_ROUTES, route);
  if (ofApp) {
    await parts.auth.requireApp(headers.authorization);
    return ofApp.run(context);
  }
  const [, name, path] = found(/^\w+ \/repos\/([^/]+\/[^/]+)(.*)/.exec(route));
  const { permission, run } = found(match(REPOSITORY_ROUTES, `${method} ${path}`));
  const repo = parts.site.repository(name);
  parts.auth.require(token, repo, permission, method === "GET" ? "read" : "write");
  return run({ ...context, repo });
}

async function git({ site, auth }, request, url, bytes) {
  const [, name, path] = found(
    /^\/([^/]+\/[^/]+?)(?:\.git)?\/(info\/refs|git-(?:upload|receive)-pack)$/.exec(url.pathname),
  );
  const repo = site.repository(name);
  const isPush = [path, url.searchParams.get("service")].includes("git-receive-pack");
  const basic = /^basic (.+)/i.exec(request.headers.authorization)?.[1];
  if (!basic && (isPush || repo?.private !== false)) {
    refuse(401, "Authentication is required", { headers: { "www-authenticate": 'Basic realm="GitHub"' } });
  }
  const token = basic && /^x-access-token:(.+)/.exec(atob(basic))?.[1];
  const permissions = basic ? auth.require(token, repo, "contents", isPush ? "write" : "read") : {};
  const mayChangeWorkflows = allows(permissions, "workflows", "write");
  const reply = await repo.git.serve(request, path, url.search.slice(1), bytes, { mayChangeWorkflows });
  return { ...reply, webhooks: path === "git-receive-pack" ? site.pushed(repo, site.bot) : [] };
}

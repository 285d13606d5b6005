/** As much of Cloudflare's API as `wrangler deploy` calls, for an account that starts empty. */
import { json, serve } from "../support/serve.ts";

const ACCOUNT = "0123456789abcdef0123456789abcdef";
const TOKEN = "a-token-for-the-stand-in";

class Refused extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

function found(thing, code, message) {
  if (!thing) throw new Refused(404, code, message);
  return thing;
}

export async function startCloudflare() {
  const account = { databases: [], queues: [], worker: undefined, isDown: false, unknown: [] };
  const worker = () => found(account.worker, 10007, "This Worker does not exist on your account.");
  const add = (list, item) => list[list.push(item) - 1];

  async function upload({ request, bytes }) {
    const form = await new Response(bytes, { headers: request.headers }).formData();
    const metadata = JSON.parse(form.get("metadata"));
    for (const { type, database_id, queue_name } of metadata.bindings) {
      if (type === "d1")
        found(
          account.databases.some(({ uuid }) => uuid === database_id),
          10021,
          "No such database.",
        );
      if (type === "queue")
        found(
          account.queues.some((queue) => queue.queue_name === queue_name),
          11000,
          "No such queue.",
        );
    }
    const secrets = metadata.bindings.flatMap(({ type, name, text }) => (type === "secret_text" ? [[name, text]] : []));
    account.worker = {
      ...metadata,
      uploads: (account.worker?.uploads ?? 0) + 1,
      tag: metadata.migrations?.new_tag ?? account.worker?.tag,
      secrets: { ...account.worker?.secrets, ...Object.fromEntries(secrets) },
    };
    return { id: "frontdesk", deployment_id: "0".repeat(32), resources: { script: {} }, startup_time_ms: 1 };
  }

  const routes = {
    "GET /workers/scripts/frontdesk/secrets": () =>
      Object.keys(worker().secrets).map((name) => ({ name, type: "secret_text" })),
    "GET /workers/services/frontdesk": () => ({
      default_environment: {
        environment: "production",
        script: { last_deployed_from: "wrangler", migration_tag: worker().tag },
      },
    }),
    "GET /workers/scripts": () => (account.worker ? [{ id: "frontdesk", migration_tag: account.worker.tag }] : []),
    "GET /workers/scripts/frontdesk/settings": () => ({
      bindings: worker().bindings.map((binding) => ({ id: binding.database_id, ...binding })),
    }),
    "GET /workers/scripts/frontdesk/deployments": () => worker() && { deployments: [] },
    "PUT /workers/scripts/frontdesk": upload,
    "POST /workers/scripts/frontdesk/versions": (call) => worker() && upload(call),
    "POST /workers/scripts/frontdesk/deployments": () => ({}),
    "PATCH /workers/scripts/frontdesk/script-settings": () => ({}),
    "GET /workers/subdomain": () => ({ subdomain: "acme" }),
    "GET /workers/workers/frontdesk": () => ({
      subdomain: { enabled: true, url: "https://frontdesk.acme.workers.dev" },
    }),
    "POST /workers/scripts/frontdesk/subdomain": () => ({ enabled: true }),
    "PUT /workers/scripts/frontdesk/schedules": ({ body }) => Object.assign(worker(), { crons: body() }) && {},
    "GET /d1/database": () => account.databases,
    "GET /d1/database/([\\w-]+)": (_, id) =>
      found(
        account.databases.find(({ name, uuid }) => [name, uuid].includes(id)),
        7404,
        "No such database.",
      ),
    "POST /d1/database": ({ body }) => add(account.databases, { name: body().name, uuid: crypto.randomUUID() }),
    "GET /queues": () => account.queues,
    "POST /queues": ({ body }) => add(account.queues, { ...body(), queue_id: "q1", consumers: [], producers: [] }),
    "POST /queues/q1/consumers": ({ body }) =>
      add(account.queues[0].consumers, { ...body(), script: body().script_name, consumer_id: "c1" }),
    "PUT /queues/q1/consumers/c1": ({ body }) => Object.assign(account.queues[0].consumers[0], body()),
  };

  async function answer(request, bytes) {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) throw new Refused(403, 10000, "Authentication error");
    if (account.isDown) throw new Refused(400, 10013, "An unknown error has occurred.");
    const route = `${request.method} ${request.url.split("?")[0].replace(`/accounts/${ACCOUNT}`, "")}`;
    for (const [pattern, handle] of Object.entries(routes)) {
      const groups = new RegExp(`^${pattern}$`).exec(route)?.slice(1);
      if (groups) return handle({ request, bytes, body: () => JSON.parse(bytes) }, ...groups);
    }
    account.unknown.push(route);
    throw new Refused(404, 7003, `No route for ${route}`);
  }

  const { url, close } = await serve((request, response, bytes) =>
    answer(request, bytes).then(
      (result) => json(response, 200, { success: true, errors: [], messages: [], result }),
      ({ status = 400, code, message }) => json(response, status, { success: false, errors: [{ code, message }] }),
    ),
  );
  const env = { CLOUDFLARE_API_BASE_URL: url, CLOUDFLARE_API_TOKEN: TOKEN, CLOUDFLARE_ACCOUNT_ID: ACCOUNT };
  return Object.assign(account, { env, close });
}

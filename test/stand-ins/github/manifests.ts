/** The manifest flow, with the two pages that a browser meets: naming the App, and installing it. */
import { randomUUID } from "node:crypto";
import { found, refuse } from "./refusal.ts";

const CODE_LIFE_MS = 3_600_000;
const KEYS =
  "name url description public hook_attributes redirect_url setup_url setup_on_update callback_urls request_oauth_on_install default_permissions default_events";
const PERMISSION_OF = {
  check_run: "checks",
  check_suite: "checks",
  issue_comment: "issues",
  issues: "issues",
  public: "metadata",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  pull_request_review_comment: "pull_requests",
  push: "contents",
  repository: "metadata",
  status: "statuses",
  workflow_run: "actions",
};

const page = (form) => ({
  headers: { "content-type": "text/html" },
  body: `<!doctype html><title>A stand-in for GitHub</title><form method="post" ${form}</form>`,
});
const redirect = (url, query) => ({ status: 302, headers: { location: `${url}?${new URLSearchParams(query)}` } });

function check(manifest) {
  const faults = [
    ...Object.keys(manifest).filter((key) => !KEYS.split(" ").includes(key)),
    ...[manifest.url, manifest.hook_attributes?.url, manifest.redirect_url].filter((url) => !URL.canParse(url)),
    ...manifest.default_events.filter((event) => !manifest.default_permissions[PERMISSION_OF[event]]),
  ];
  if (faults.length > 0) refuse(422, `Invalid GitHub App configuration: ${faults.map(String)}`);
  return manifest;
}

const ROUTES = {
  "POST (?:/organizations/([\\w-]+))?/settings/apps/new": ({ site, form, url }, owner) => {
    site.draft = { owner, manifest: check(JSON.parse(form.get("manifest"))), state: url.searchParams.get("state") };
    return page('action="/settings/apps"><button>Create GitHub App</button>');
  },
  "POST /settings/apps": ({ site, deliveries }) => {
    const { manifest, state, owner } = found(site.draft);
    Object.assign(site.app, { permissions: manifest.default_permissions, events: manifest.default_events });
    Object.assign(site.app, { owner: { login: owner ?? "maintainer" } });
    for (const repo of site.repositories.values()) repo.installed = false;
    deliveries.aimAt(manifest.hook_attributes.url);
    Object.assign(site.draft, { code: randomUUID(), until: site.now() + CODE_LIFE_MS });
    return redirect(manifest.redirect_url, { code: site.draft.code, state });
  },
  "POST /app-manifests/([^/]+)/conversions": ({ site, auth, headers }, code) => {
    if (!headers["user-agent"]) refuse(403, "Send a User-Agent header.");
    found(site.draft?.code === code && site.draft.until > site.now());
    site.draft.code = undefined;
    const secrets = { pem: auth.privateKey, webhook_secret: site.secret };
    return {
      status: 201,
      json: { ...site.app, ...secrets, client_id: "Iv1.stand-in", client_secret: "a-client-secret" },
    };
  },
  "GET /apps/([\\w-]+)/installations/new": ({ site }, slug) =>
    found(slug === site.app.slug) && page("><button>Install</button>"),
  "POST /apps/[\\w-]+/installations/new": ({ site }) => {
    for (const repo of site.repositories.values()) repo.installed = true;
    return redirect(site.draft.manifest.setup_url, { installation_id: 1, setup_action: "install" });
  },
};

const patternOf = (route) => Object.keys(ROUTES).find((pattern) => new RegExp(`^${pattern}$`).test(route));

export const isManifestRoute = (route) => patternOf(route) !== undefined;

export async function manifestFlow(parts, { headers }, url, bytes, route) {
  const pattern = patternOf(route);
  const context = { ...parts, headers, url, form: new URLSearchParams(String(bytes)) };
  return ROUTES[pattern](context, ...new RegExp(pattern).exec(route).slice(1));
}

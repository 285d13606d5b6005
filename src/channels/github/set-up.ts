import * as z from "zod";
import type { App } from "./app.ts";
import { hasStatus } from "./failures.ts";

/** Starting an on-demand machine is the only write to Actions. */
export const permissionsFor = (onDemand: boolean): Record<string, string> => ({
  contents: "write",
  issues: "write",
  pull_requests: "write",
  actions: onDemand ? "write" : "read",
  checks: "read",
  statuses: "read",
});

export const EVENTS = [
  "check_run",
  "check_suite",
  "issue_comment",
  "issues",
  "public",
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "push",
  "repository",
  "status",
  "workflow_run",
];

const registration = z.object({
  slug: z.string(),
  permissions: z.record(z.string(), z.string()),
  events: z.array(z.string()),
  installations_count: z.number().optional(),
});

export async function check(app: App, onDemand: boolean): Promise<string[]> {
  const found = await app
    .asApp()
    .call("GET /app", registration)
    .catch((error) => {
      if (!hasStatus(error, 401, 404)) throw error;
    });
  if (!found)
    return ["GitHub rejects GITHUB_APP_ID with GITHUB_PRIVATE_KEY. Copy the App ID again, or generate a new key."];
  const { slug, permissions, events, installations_count } = found;
  const lacking = Object.entries(permissionsFor(onDemand)).filter(
    ([name, level]) => ![level, "write"].includes(permissions[name] ?? ""),
  );
  const unheard = EVENTS.filter((event) => !events.includes(event));
  return [
    slug.toLowerCase() !== app.slug && `Set GITHUB_APP_SLUG to ${slug}, which is the App's name on GitHub.`,
    ...lacking.map(([name, level]) => `Give the App ${level} access to ${name}, under Permissions & events.`),
    unheard.length > 0 && `Subscribe the App to ${unheard.join(", ")}, under Permissions & events.`,
    installations_count === 0 && `Install the App on a repository: ${app.serverUrl}/apps/${slug}/installations/new`,
  ].filter((problem) => problem !== false);
}

import * as z from "zod";
import { optional } from "../setting.ts";

const REQUIRED = ["SLACK_BOT_TOKEN", "SLACK_SIGNING_SECRET"] as const;

export const slackSettings = z
  .object({
    SLACK_BOT_TOKEN: optional(z.string().trim()),
    SLACK_SIGNING_SECRET: optional(z.string().trim()),
    SLACK_API_URL: optional(z.url({ protocol: /^https?$/, error: "must be an http or https address" })),
  })
  .superRefine((settings, context) => {
    const missing = REQUIRED.filter((name) => !settings[name]);
    if (missing.length === REQUIRED.length) return;
    for (const name of missing) {
      context.addIssue({ code: "custom", path: [name], message: "is needed with the other Slack settings" });
    }
  });

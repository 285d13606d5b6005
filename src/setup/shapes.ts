/** What the set-up routes answer. The panel imports the types. */
import * as z from "zod";

export const Verdict = z.object({
  name: z.string(),
  state: z.enum(["ok", "off", "problem"]),
  problems: z.array(z.string()),
});
export type Verdict = z.infer<typeof Verdict>;

const Setting = z.object({
  secret: z.boolean(),
  from: z.enum(["environment", "stored"]).optional(),
  value: z.string().optional().describe("Never given for a secret"),
});

export const SetUp = z.object({
  isNew: z.boolean().describe("Nobody has spoken to it yet, and the environment names no model"),
  hasWorkersAi: z.boolean(),
  settings: z.record(z.string(), Setting),
  checks: z.array(z.string()),
  links: z.object({ createSlackApp: z.string(), installGitHubApp: z.string().optional() }),
});
export type SetUp = z.infer<typeof SetUp>;

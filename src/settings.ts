import * as z from "zod";
import { modelSettings } from "./agent/model.ts";
import { CHANNELS } from "./channels/index.ts";
import type { Policy } from "./core/books.ts";
import { accountName } from "./core/incoming.ts";
import { DOLLAR } from "./core/spending.ts";
import { remoteServers } from "./worker/server-settings.ts";

export type Values = Record<string, string | undefined>;

const MIN_SECRET_CHARS = 8;
const channels = Object.keys(CHANNELS);

const list = (item: z.ZodType<string, string>) =>
  z
    .string()
    .default("")
    .transform((text) => text.split(/[\s,;，]+/).filter(Boolean))
    .pipe(z.array(item));

const secret = z.string("is not set").min(MIN_SECRET_CHARS, `needs at least ${MIN_SECRET_CHARS} characters`);
const account = z
  .string()
  .transform(accountName)
  .refine((id) => /^\w+:\S+$/.test(id) && channels.includes(id.split(":")[0] ?? ""), {
    error: "takes accounts such as slack:U1,github:octocat",
  });
const repository = z
  .string()
  .transform((name) => name.toLowerCase().replace(/^https?:\/\/[^/]+\/|\.git$|\/$/g, ""))
  .refine((name) => /^[\w-]+\/[\w.-]+$/.test(name), "takes repositories as owner/name");
const amount = (fallback: number) =>
  z
    .string()
    .default(String(fallback))
    .transform((text) => Number(text.replace(/^\$|_/g, "")))
    .pipe(z.number("must be a number").positive("must be above 0"));

export const ownSettings = z.object({
  ADMIN_TOKEN: secret,
  FRONTDESK_SECRET: secret,
  ADMINS: list(account),
  MEMBERS: list(account),
  OPEN_WORKSPACES: list(
    z
      .string()
      .toLowerCase()
      .refine((name) => channels.includes(name), "takes channels such as slack,feishu"),
  ),
  TEAM_REPOSITORIES: list(repository),
  ON_DEMAND_REPOSITORY: repository.optional(),
  ACTIONS_OIDC_ISSUER: z.url("must be a URL").default("https://token.actions.githubusercontent.com"),
  LOCAL_REPOSITORY: z.string().optional(),
  MCP_SERVERS: remoteServers,
  TICKET_BUDGET: amount(10),
  DAILY_BUDGET: amount(100),
  MAX_STEPS: amount(1000),
  CONTEXT_TOKENS: amount(100_000),
});

export type Settings = z.infer<typeof ownSettings>;

const schemas = [ownSettings, modelSettings, ...Object.values(CHANNELS).flatMap(({ settings }) => settings ?? [])];

export const SETTING_NAMES = schemas.flatMap(({ shape }) => Object.keys(shape));

/** The settings among an environment's variables. Pasted values lose their padding, and an empty one is not set. */
export function valuesIn(environment: object): Values {
  const entries = SETTING_NAMES.map((name) => [name, String(Reflect.get(environment, name) ?? "").trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Each names its setting, and none repeats a value. */
export function problemsWith(values: Values): string[] {
  const issues = schemas.flatMap((schema) => schema.safeParse(values).error?.issues ?? []);
  return [
    ...new Set(
      issues.map(({ path: [name = ""], message }) =>
        message.includes(String(name)) ? message : `${String(name)} ${message}`,
      ),
    ),
  ];
}

export const policyOf = (settings: Settings): Policy => ({
  admins: settings.ADMINS,
  members: settings.MEMBERS,
  openWorkspaces: settings.OPEN_WORKSPACES,
  teamRepositories: settings.TEAM_REPOSITORIES,
  hasLocalRepository: settings.LOCAL_REPOSITORY !== undefined,
  onDemandRepository: settings.ON_DEMAND_REPOSITORY,
  ticketBudget: Math.round(settings.TICKET_BUDGET * DOLLAR),
  dailyBudget: Math.round(settings.DAILY_BUDGET * DOLLAR),
  maxSteps: settings.MAX_STEPS,
});

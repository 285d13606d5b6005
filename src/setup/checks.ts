/** What the set-up checklist and the health page test. Each problem says how to mend it. */
import type { App } from "../app.ts";
import { ServiceError } from "../channels/errors.ts";
import { CHANNELS } from "../channels/index.ts";
import { list } from "../ledger/lists.ts";
import { ON_DEMAND_WORKFLOW } from "../protocol/frames.ts";
import { combine, problemsWith, valuesIn } from "../settings.ts";
import type { Verdict } from "./shapes.ts";
import { readStored } from "./stored.ts";
import { tryModel } from "./try-model.ts";

/** Each takes two or three calls to GitHub, and one request may make 50 on the Free plan. */
const MAX_REPOSITORIES_CHECKED = 10;

/** Resolves to the problems, or to undefined when that part is not set up. */
type Check = (app: App) => Promise<string[] | undefined>;

const team: Check = async ({ forge, settings }) => {
  const { ADMINS, MEMBERS, OPEN_WORKSPACES, TEAM_REPOSITORIES } = settings;
  if ([ADMINS, MEMBERS, OPEN_WORKSPACES, TEAM_REPOSITORIES].flat().length === 0) return undefined;
  if (!forge) return TEAM_REPOSITORIES.length > 0 ? ["The team's repositories need the GitHub App. Create it."] : [];
  const faults = TEAM_REPOSITORIES.slice(0, MAX_REPOSITORIES_CHECKED).map(async (name) =>
    (await forge.repository(name)) ? [] : [`The GitHub App cannot see ${name}. Install it there, or correct the name.`],
  );
  return (await Promise.all(faults)).flat();
};

const machines: Check = async ({ core }) => {
  const paired = await core("pairedMachines", undefined);
  const online = paired.filter((machine) => machine.online);
  if (paired.length === 0) return undefined;
  if (online.length === 0)
    return ["No machine is online. On one of them, run `frontdesk doctor`, then `frontdesk service install`."];
  if (online.some(({ offer }) => offer?.repositories.length)) return [];
  return ["No machine that is online offers a repository. On one of them, run `frontdesk allow repo OWNER/NAME`."];
};

const onDemand: Check = async ({ forge, settings: { ON_DEMAND_REPOSITORY: name } }) => {
  if (!name) return undefined;
  if (!(await forge?.repository(name))) return [`Install the GitHub App on ${name}, or correct the name.`];
  const path = `.github/workflows/${ON_DEMAND_WORKFLOW}`;
  if (await forge?.read(name, path)) return [];
  return [`${name} has no ${path}. Copy agent-daemon/${ON_DEMAND_WORKFLOW} there, on the default branch.`];
};

const settings: Check = async ({ env }) => {
  const [environment, { values }] = [valuesIn(env), await readStored(env)];
  const { setAside } = combine(environment, values);
  if (setAside.length === 0) return [];
  return problemsWith({ ...values, ...environment })
    .map((problem) => `${problem}.`)
    .concat(`Until that is mended, these stored settings are not used: ${setAside.join(", ")}.`);
};

const deliveries: Check = async ({ env }) => {
  const [parked] = (await list(env.DB, "effects", { limit: 1 }, { state: "parked" })).items;
  return parked ? [`Something could not be sent: ${parked.reason} Send it again or drop it under Needs you.`] : [];
};

const channels = Object.entries(CHANNELS)
  .filter(([, kind]) => kind.settings)
  .map(([name]): [string, Check] => [name, async ({ channel }) => channel(name)?.check()]);

export const CHECKS: Record<string, Check> = {
  model: async (app) => (app.hasModel ? tryModel(app, app.values) : undefined),
  ...Object.fromEntries(channels),
  team,
  machines,
  "on-demand": onDemand,
  deliveries,
  settings,
};

export async function runCheck(app: App, name: string): Promise<Verdict> {
  const problems = await CHECKS[name]?.(app).catch((error) => {
    if (error instanceof ServiceError) return [error.message];
    throw error;
  });
  return { name, state: !problems ? "off" : problems.length > 0 ? "problem" : "ok", problems: problems ?? [] };
}

/** What the settings and bindings come to. The edge and every object start from here. */
import { createHmac } from "node:crypto";
import type { Machine } from "../durable-objects/machine.ts";
import type { Router } from "../durable-objects/router.ts";
import type { WorkerSession } from "../durable-objects/worker-session.ts";
import { createModel, hasModel } from "./agent/model.ts";
import type { Model } from "./agent/types.ts";
import type { Channel } from "./channels/channel.ts";
import type { Forge } from "./channels/forge.ts";
import { CHANNELS } from "./channels/index.ts";
import { type Policy, refuse } from "./core/books.ts";
import { SPACE } from "./core/records.ts";
import type { Core } from "./core/requests.ts";
import { ownSettings, policyOf, problemsWith, type Settings, type Values, valuesIn } from "./settings.ts";

export interface Env {
  DB: D1Database;
  EFFECTS: Queue<string>;
  ROUTER: DurableObjectNamespace<Router>;
  SESSION: DurableObjectNamespace<WorkerSession>;
  MACHINE: DurableObjectNamespace<Machine>;
  AI?: Ai;
  /** Bound where `fetch` itself could reach private networks, which on Cloudflare it cannot. */
  INTERNET?: Fetcher;
}

export interface App {
  env: Env;
  settings: Settings;
  policy: Policy;
  core: Core;
  model: Model;
  hasModel: boolean;
  forge: Forge | undefined;
  channel(name: string): Channel | undefined;
  /** Good for one Ticket on one machine, for as long as the ledger says that it runs there. */
  gitPassword(ticket: string, machine: string): string;
}

/** A `Refusal` would arrive as a plain error, so it crosses between objects as a value. */
export type CoreReply = { answer: unknown } | { refusal: string };

export class BadSettings extends Error {}

export const routerOf = (env: Env): DurableObjectStub<Router> => env.ROUTER.getByName(SPACE);

function build(env: Env, values: Values): App {
  const problems = problemsWith(values);
  if (problems.length > 0) throw new BadSettings(problems.join("\n"));
  const settings = ownSettings.parse(values);
  const channels = new Map(Object.entries(CHANNELS).map(([name, { create }]) => [name, create(values)]));
  return {
    env,
    settings,
    policy: policyOf(settings),
    async core(name, request) {
      const reply = (await routerOf(env).request(name, request)) as CoreReply;
      return "refusal" in reply ? refuse(reply.refusal) : (reply.answer as never);
    },
    model: createModel(values, env.AI),
    hasModel: hasModel(values, env.AI),
    forge: channels.get("github") as Forge | undefined,
    channel: (name) => channels.get(name),
    gitPassword: (ticket, machine) =>
      createHmac("sha256", settings.FRONTDESK_SECRET).update(`git ${ticket} ${machine}`).digest("hex"),
  };
}

let current: App | undefined;

/** One for each isolate, so that channels keep their tokens and look-ups. Rejects with `BadSettings`. */
export async function appOf(env: Env): Promise<App> {
  current ??= build(env, valuesIn(env));
  return current;
}

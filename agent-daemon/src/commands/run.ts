import { mkdirSync, watchFile } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import * as z from "zod";
import { inHome, requirePairing } from "../home.ts";
import { Jobs } from "../jobs.ts";
import { Journal } from "../journal.ts";
import { Link } from "../link.ts";
import { callJson } from "../net.ts";
import { POLICY, readPolicy, writePolicy } from "../policy.ts";
import { HEARTBEAT_MS, liveStatus, writeStatus } from "../status.ts";
import { lack } from "../system.ts";
import { Workspaces } from "../workspaces.ts";
import { enrol, originOf, unpair } from "./pair.ts";

const POLICY_POLL_MS = 500;
const CLEAN_UP_EVERY_MS = 3600_000;
/** An on-demand machine leaves after this long without a job. */
const ON_DEMAND_IDLE_MS = 15 * 60_000;
/** Tells a service manager that starting again would not help. */
export const DO_NOT_RESTART = 78;

const say = (text: string): void => console.log(`${new Date().toISOString()} ${text}`);

/** Pairs with the token that GitHub Actions gives this job, so that no secret is passed to it. */
async function pairOnDemand(url: string): Promise<void> {
  const { ACTIONS_ID_TOKEN_REQUEST_URL: issuer, ACTIONS_ID_TOKEN_REQUEST_TOKEN: token } = process.env;
  if (!issuer) throw new Error("--on-demand is for a GitHub Actions job with the permission `id-token: write`.");
  const { value } = z
    .object({ value: z.string() })
    .parse(await callJson(`${issuer}&audience=${encodeURIComponent(url)}`, { token }));
  await enrol(url, { name: "GitHub Actions", oidc: value });
  const policy = readPolicy();
  if (Object.keys(policy.repositories).length === 0) writePolicy({ ...policy, repositories: { "*": {} } });
}

export async function run(args: string[]): Promise<void> {
  const onDemand = parseArgs({ args, options: { "on-demand": { type: "string" } } }).values["on-demand"];
  const other = liveStatus();
  if (other) throw new Error(`A daemon already runs here, as process ${other.pid}.`);
  if (onDemand) await pairOnDemand(originOf(onDemand));
  const pairing = requirePairing();
  const root = inHome(pairing.id);
  mkdirSync(root, { recursive: true });
  const link = new Link();
  const workspaces = new Workspaces({ root, pairing, policy: readPolicy() });
  const jobs = new Jobs(new Journal(join(root, "journal.jsonl")), workspaces, (frame) => link.send(frame));
  const missing = workspaces.policy.sandbox ? lack() : "The sandbox is waived: commands can do all that this user can.";
  if (missing) say(missing);

  let state = "connecting";
  const become = (next: string): void => {
    if (next.split(":")[0] !== state.split(":")[0]) say(next);
    state = next;
    writeStatus(state, jobs.running);
  };
  become(state);
  process.on("exit", () => workspaces.close());
  // `disconnect`: it was started by `npm start`, which is gone.
  for (const ending of ["SIGINT", "SIGTERM", "SIGHUP", "disconnect"]) process.on(ending, () => process.exit());
  watchFile(POLICY, { interval: POLICY_POLL_MS }, () => {
    try {
      workspaces.policy = readPolicy();
      jobs.greet();
      say("The policy has changed.");
    } catch (error) {
      say(`The policy stays as it was. ${(error as Error).message}`);
    }
  });
  setInterval(() => {
    become(state);
    workspaces.closeIdle();
    if (onDemand && jobs.running.length === 0 && Date.now() - jobs.activeAt > ON_DEMAND_IDLE_MS)
      void unpair([]).finally(() => process.exit());
  }, HEARTBEAT_MS);
  const cleanUp = (): Promise<void> =>
    workspaces.cleanUp().catch((error) => say(`Cleaning up failed: ${error.message}`));
  setInterval(cleanUp, CLEAN_UP_EVERY_MS);
  void cleanUp();

  const farewell = await link.keep(pairing, {
    online() {
      jobs.greet();
      become("online");
    },
    offline(why) {
      jobs.offline();
      become(`offline: ${why}`);
    },
    frame(text) {
      try {
        jobs.take(text);
      } catch {
        say("A frame that this daemon does not understand was dropped.");
      }
    },
  });
  say(farewell);
  // launchd can only tell success from failure.
  process.exit(onDemand || process.platform === "darwin" ? 0 : DO_NOT_RESTART);
}

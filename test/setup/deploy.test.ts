// The deploy script and the real wrangler, against a stand-in for Cloudflare's API.
import { execFile } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test, vi } from "vitest";
import { ROOT } from "../../src/local/sources.ts";
import { startCloudflare } from "../stand-ins/cloudflare.ts";

/** Otherwise wrangler would send metrics, and look for a newer version. */
const OFFLINE = { WRANGLER_SEND_METRICS: "false", WRANGLER_SEND_ERROR_REPORTS: "false", WRANGLER_HIDE_BANNER: "true" };

// Each deploy bundles the Worker, which is slow on a busy machine.
vi.setConfig({ testTimeout: 180_000 });

const cloudflare = await startCloudflare();
const home = mkdtempSync(join(tmpdir(), "frontdesk-deploy-"));
const kept = join(home, ".frontdesk/secrets.json");
afterAll(async () => {
  await cloudflare.close();
  rmSync(home, { recursive: true });
});

const deploy = () =>
  promisify(execFile)(process.execPath, [join(ROOT, "src/local/deploy.ts")], {
    cwd: home,
    env: { PATH: process.env.PATH, HOME: home, ...OFFLINE, ...cloudflare.env },
  });

test("when Cloudflare cannot say whether the Worker exists, no secret is made", async () => {
  cloudflare.isDown = true;
  await expect(deploy()).rejects.toThrow("An unknown error has occurred");
  expect(existsSync(kept)).toBe(false);
  cloudflare.isDown = false;
});

test("the first deploy makes the database, the queue, the objects and the secrets", async () => {
  const { stdout } = await deploy();
  const secrets = JSON.parse(readFileSync(kept, "utf8"));
  expect(cloudflare.worker.secrets).toEqual({
    ADMIN_TOKEN: secrets.ADMIN_TOKEN,
    FRONTDESK_SECRET: secrets.FRONTDESK_SECRET,
  });
  expect(cloudflare.worker.bindings).toContainEqual(expect.objectContaining({ type: "ai", name: "AI" }));
  expect(cloudflare.worker.migrations.steps[0].new_sqlite_classes).toContain("Router");
  expect(stdout).toContain("https://frontdesk.acme.workers.dev");
  expect(stdout).not.toContain(secrets.ADMIN_TOKEN);
});

test("the second deploy keeps them, even from another checkout", async () => {
  const { secrets } = cloudflare.worker;
  rmSync(kept);
  await deploy();
  expect(cloudflare.worker).toMatchObject({ uploads: 2, secrets });
  expect(cloudflare).toMatchObject({ databases: [{ name: "frontdesk" }], queues: [{ consumers: [{}] }], unknown: [] });
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { startBrowser, violations } from "../support/browser.ts";
import { ADMIN_TOKEN, startWorld } from "../support/world.ts";

let world, browser;
beforeAll(async () => {
  world = await startWorld({ daemon: false });
  browser = await startBrowser(world);
});
afterAll(() => Promise.all([browser?.close(), world?.close()]));

test("the admin token signs in", async () => {
  const page = await browser.open("/", { signedIn: false });
  expect(await violations(page)).toEqual([]);
  await page.getByLabel("Admin token").fill(ADMIN_TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Needs you" }).waitFor();
  expect(await violations(await browser.open())).toEqual([]);
  expect(browser.errors).toEqual([]);
});

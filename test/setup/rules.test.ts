import { readdirSync, readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { conceal, log } from "../../src/log.ts";
import { combine, isSecret, SETTING_NAMES } from "../../src/settings.ts";
import { withChanges } from "../../src/setup/changes.ts";

const REQUIRED = { ADMIN_TOKEN: "an-admin-token", FRONTDESK_SECRET: "a-long-secret" };

test("the environment wins, and stored settings that no longer fit are set aside", () => {
  const stored = { DAILY_BUDGET: "5", TICKET_BUDGET: "many", MEMBERS: "slack:U1", SLACK_BOT_TOKEN: "xoxb-1" };
  expect(combine({ ...REQUIRED, DAILY_BUDGET: "9" }, stored)).toEqual({
    values: { ...REQUIRED, DAILY_BUDGET: "9", MEMBERS: "slack:U1" },
    setAside: ["TICKET_BUDGET", "SLACK_BOT_TOKEN"],
  });
  expect(withChanges(REQUIRED, stored, { TICKET_BUDGET: "" })).not.toHaveProperty("TICKET_BUDGET");
  expect(() => withChanges(REQUIRED, stored, { TICKET_BUDGET: "more" })).toThrow("must be a number");
  expect(() => combine({ ...REQUIRED, TICKET_BUDGET: "many" }, {})).toThrow("TICKET_BUDGET must be a number");
});

test("a stored address cannot draw a key from the environment", () => {
  const environment = { ...REQUIRED, OPENAI_API_KEY: "sk-1" };
  expect(() => withChanges(environment, {}, { MODEL_PROVIDER: "deepseek" })).toThrow("set MODEL_PROVIDER there too");
});

test("keys, tokens, secrets and unknown names count as secret", () => {
  const names = SETTING_NAMES.filter((name) => /(?<!PUBLIC)_(KEY|TOKEN|SECRET)$/.test(name));
  expect([...names, "SOMETHING_NEW", "CALENDAR_URL"].filter((name) => !isSecret(name))).toEqual([]);
});

test("a logged error loses secrets, quoted input and later lines", () => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  conceal(["1:bot-token"]);
  log("failed", { ticket: "T1" }, new Error('POST /bot1:bot-token/send: "dear team" is not JSON\nparams: dear team'));
  expect(JSON.parse(printed.mock.lastCall[0])).toEqual({
    event: "failed",
    ticket: "T1",
    error: 'Error: POST /bot[secret]/send: "…" is not JSON',
  });
  printed.mockRestore();
});

test("the docs name every setting", () => {
  const docs = readdirSync("docs").filter((name) => name.endsWith(".md"));
  const text = docs.map((name) => readFileSync(`docs/${name}`, "utf8")).join();
  expect(SETTING_NAMES.filter((name) => !text.includes(`\`${name}\``))).toEqual([]);
});

test("the deploy button asks for the two secrets, and explains each", () => {
  const asked = readFileSync(".dev.vars.example", "utf8").match(/^\w+(?==$)/gm);
  expect(asked).toEqual(Object.keys(REQUIRED));
  expect(Object.keys(JSON.parse(readFileSync("package.json", "utf8")).cloudflare.bindings)).toEqual(asked);
});

import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { hook } from "../../src/channels/hook/index.ts";
import { problemsWith } from "../../src/settings.ts";

const [ALERTS, NEWER, BYTES] = ["the-secret-of-alerts", "the-newer-secret-of-alerts", Buffer.alloc(24, 200)];
const channel = hook({ HOOK_SOURCES: `alerts=${ALERTS}, alerts=${NEWER}\nbuilds=whsec_${BYTES.toString("base64")}` });
const seconds = () => Math.floor(Date.now() / 1000);

function signed({ key = ALERTS, id = "a1", timestamp = seconds(), body = "Disk full", sent = body, others = "" }) {
  const signature = `${others}v1,${createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64")}`;
  const headers = new Headers({ "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signature });
  return { headers, body: sent };
}
const eventOf = async (fields) => (await channel.receive(signed(fields))).events[0];

test("the secret names the source, and ids are each source's own", async () => {
  const events = await Promise.all([ALERTS, NEWER, BYTES].map((key) => eventOf({ key, others: "v1,old " })));
  expect(events.map(({ key }) => key)).toEqual(["hook:alerts:a1", "hook:alerts:a1", "hook:builds:a1"]);
});

test("known fields are read, and any other body is kept as it came", async () => {
  const fields = { title: "Disk", text: "93% 已满", thread: "db-1", url: "https://example.com/1" };
  expect(await eventOf({ body: JSON.stringify(fields) })).toMatchObject({
    text: "Disk\n\n93% 已满",
    thread: "hook:alerts:db-1",
    url: fields.url,
  });
  for (const body of ['{"status":"firing"}', "null", "{", JSON.stringify({ ...fields, url: "javascript:1" })])
    expect(await eventOf({ body })).toMatchObject({ text: body, thread: "hook:alerts:a1", url: undefined });
});

test.each([
  ["another secret", { key: "another secret" }, 401],
  ["a changed body", { sent: "Disk fine" }, 401],
  ["an old time", { timestamp: seconds() - 400 }, 401],
  ["milliseconds", { timestamp: Date.now() }, 401],
  ["no time", { timestamp: "" }, 401],
  ["no id", { id: "" }, 400],
  ["a dot in the id", { id: "a.1" }, 400],
  ["an empty body", { body: " " }, 400],
])("%s is refused", (_, fields, status) => expect(eventOf(fields)).rejects.toMatchObject({ status }));

test("it is off without sources, and a bad list is named without its secrets", () => {
  expect(hook({})).toBeUndefined();
  for (const HOOK_SOURCES of [ALERTS, "alerts=short", `Alerts=${ALERTS}`, `a=${ALERTS},b=${ALERTS}`]) {
    const problems = problemsWith({ HOOK_SOURCES }).join();
    expect(problems).toContain("HOOK_SOURCES");
    expect(problems).not.toContain(ALERTS);
  }
});

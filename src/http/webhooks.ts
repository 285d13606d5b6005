import { Hono } from "hono";
import { BadWebhook } from "../channels/errors.ts";
import { CHANNELS } from "../channels/index.ts";
import { takeIn } from "../channels/intake.ts";
import { MAX_TEXT_CHARS } from "../core/incoming.ts";
import { type Edge, fail, limitBody } from "./context.ts";

/** A push of 2,000 commits, GitHub's largest event that we use, is about this size. */
const MAX_WEBHOOK_BYTES = 5 * 1024 * 1024;
/** Chat services wait three seconds for an answer. */
const LOOK_UP_PATIENCE_MS = 2000;

export const webhooks = new Hono<Edge>().post("/:channel", limitBody(MAX_WEBHOOK_BYTES), async (c) => {
  const { core, channel: channelNamed } = c.var.app;
  const name = c.req.param("channel");
  if (!Object.hasOwn(CHANNELS, name)) fail(404, "There is no such channel.");
  const channel = channelNamed(name) ?? fail(401, `${name} is not set up, so no signature can be right.`);
  const { events, answer } = await channel
    .receive({ headers: c.req.raw.headers, body: await c.req.text() })
    .catch((error) => {
      throw error instanceof BadWebhook ? fail(error.status, error.message) : error;
    });
  if (events.some(({ text }) => text.length > MAX_TEXT_CHARS))
    fail(413, `A message has at most ${MAX_TEXT_CHARS} characters.`);
  const { origin } = new URL(c.req.url);
  await Promise.all(events.map((event) => takeIn(core, channel, event, LOOK_UP_PATIENCE_MS, origin)));
  return answer === undefined ? c.body(null, 200) : c.json(answer);
});

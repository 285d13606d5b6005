import { Hono } from "hono";
import * as z from "zod";
import { routerOf } from "../../app.ts";
import { bearerOf, checked, type Edge, fail, jsonBody, limitBody, sameSecret } from "../context.ts";
import { adminRoutes } from "./admin.ts";
import { chatRoutes } from "./chat.ts";
import { listRoutes } from "./lists.ts";
import { openApi } from "./route.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const routes = [...chatRoutes, ...listRoutes, ...adminRoutes];

/** Reads go straight to D1, so the Router must have migrated it first. */
let isMigrated = false;

export const api = new Hono<Edge>()
  .use(async (c, next) => {
    if (!sameSecret(bearerOf(c), c.var.app.settings.ADMIN_TOKEN))
      fail(401, "This needs `Authorization: Bearer <ADMIN_TOKEN>`.");
    if (!isMigrated) await routerOf(c.env).wake();
    isMigrated = true;
    await next();
  }, limitBody(MAX_BODY_BYTES))
  .get("/openapi.json", (c) => c.json(openApi(routes)));

for (const { method, path, input, output, handle } of routes) {
  api.on(method, path, async (c) => {
    const given = method === "post" || method === "put" ? await jsonBody(c, z.looseObject({})) : c.req.query();
    // Parsing the answer drops each field that the API does not describe, such as a token's hash.
    return c.json(
      output.parse(await handle(checked(input, { ...given, ...c.req.param() }) as never, c.var.app)) as object,
    );
  });
}

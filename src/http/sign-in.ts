/** The ways into the panel. */
import { Hono } from "hono";
import * as z from "zod";
import { ADMIN_ACCOUNT } from "../core/people.ts";
import { type Edge, fail, jsonBody, limitBody } from "./context.ts";
import { isAdminToken } from "./guesses.ts";
import { beginVisit, endVisit, requireOwnPage } from "./viewer.ts";

const MAX_BODY_BYTES = 4096;
const Proof = z.union([z.object({ token: z.string().trim() }), z.object({ code: z.string() })]);

export const signIn = new Hono<Edge>()
  .use((c, next) => {
    requireOwnPage(c);
    return next();
  }, limitBody(MAX_BODY_BYTES))
  .get("/", (c) => c.json({ github: false }))
  .post("/", async (c) => {
    const proof = await jsonBody(c, Proof);
    if ("token" in proof && !isAdminToken(c, proof.token)) fail(401, "That is not the admin token.");
    await beginVisit(c, "code" in proof ? proof : { account: ADMIN_ACCOUNT });
    return c.json({});
  })
  .delete("/", async (c) => {
    await endVisit(c);
    return c.json({});
  });

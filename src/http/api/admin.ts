import * as z from "zod";
import { accountName } from "../../core/incoming.ts";
import { RepositoryName } from "../../protocol/jobs.ts";
import { NOTHING, route } from "./route.ts";

const account = z
  .string()
  .regex(/^\w+:\S+$/, "must be an account such as slack:U1")
  .transform(accountName);
const done = (): Record<string, never> => ({});

export const adminRoutes = [
  route(
    "post /machines/codes",
    "Make a one-time code for `frontdesk pair`. A personal machine runs the Tickets of `owner`, the admin by default.",
    {
      input: { kind: z.enum(["personal", "shared"]), owner: account.optional() },
      output: z.object({ code: z.string() }),
    },
    async (request, { core }) => ({ code: await core("pairingCode", request) }),
  ),
  route(
    "delete /machines/:machine",
    "Revoke a machine, and cut it off at once.",
    { input: { machine: z.string() }, output: NOTHING },
    (request, { core }) => core("revoke", request).then(done),
  ),
  route(
    "put /people/:account",
    "Add or remove a member.",
    { input: { account, role: z.enum(["admin", "member", "removed"]) }, output: NOTHING },
    (request, { core }) => core("setRole", request).then(done),
  ),
  route(
    "put /sources/:source{.+}",
    "Change how a repository or conversation is treated.",
    {
      input: {
        source: account,
        mode: z.enum(["ignore", "requests"]).optional(),
        team: z.boolean().optional(),
        bots: z.array(account).max(100).optional(),
        repository: z.string().toLowerCase().pipe(RepositoryName).nullable().optional(),
      },
      output: NOTHING,
    },
    (request, { core }) => core("setSource", request).then(done),
  ),
  route(
    "put /effects/:effect",
    "Send a parked Effect again, or drop it.",
    { input: { effect: z.string(), retry: z.boolean() }, output: NOTHING },
    (request, { core }) => core("unpark", request).then(done),
  ),
];

import { inArray, or, type SQL } from "drizzle-orm";
import * as z from "zod";
import { recurrence } from "../../core/schedules/timing.ts";
import { localTime } from "../../core/zones.ts";
import { byId, find, list, within } from "../../ledger/lists.ts";
import { schedules } from "../../ledger/schema.ts";
import { fail } from "../context.ts";
import type { Viewer } from "../viewer.ts";
import { done, NOTHING, route } from "./route.ts";
import { pageOf, Schedule } from "./shapes.ts";
import { paging, placed } from "./views.ts";

function seenBy({ person, isAdmin, audiences }: Viewer): SQL | undefined {
  if (!person) return undefined;
  const accounts = person.accounts.map(({ id }) => id);
  return or(inArray(schedules.account, accounts), isAdmin ? within(audiences) : undefined);
}

export const scheduleRoutes = [
  route(
    "get /schedules",
    "Reminders and scheduled work, newest first. A member sees their own; an admin also those of conversations that they may read.",
    {
      input: { ...paging, state: z.enum(["active", "done", "cancelled"]).optional() },
      output: pageOf(Schedule),
      forMembers: true,
    },
    async ({ state, ...page }, call) => {
      const { items, next } = await list(call.env.DB, "schedules", page, { state }, seenBy(call.viewer));
      const ids = items.map(({ triggerId }) => triggerId);
      const [rows, origins] = await Promise.all([placed(call, items), byId(call.env.DB, "triggers", ids)]);
      const views = rows.map((row) => ({
        ...row,
        owner: origins.get(row.triggerId)?.from ?? row.account,
        repeats: recurrence(row) ?? null,
        nextTime: localTime(row.nextAt, row.zone),
      }));
      return { items: views, next };
    },
  ),
  route(
    "delete /schedules/:schedule",
    "Cancel a schedule. Work that it has begun goes on.",
    { input: { schedule: z.string() }, output: NOTHING, forMembers: true },
    async ({ schedule }, { core, env, viewer }) => {
      if (!(await find(env.DB, "schedules", { id: schedule, state: "active" }, seenBy(viewer))))
        fail(404, "You have no such schedule.");
      return core("cancelSchedule", { schedule, account: viewer.account }).then(done);
    },
  ),
];

import * as z from "zod";
import { tag } from "../agent/markup.ts";
import { type Tool, toolFor } from "../agent/tools.ts";
import { agenda } from "../calendar/feeds.ts";
import type { Owner } from "../core/mail/mailboxes.ts";
import type { Internet } from "../web/fetch.ts";

const USUAL_DAYS = 7;
const MAX_DAYS = 62;

export const calendarTool = <Context extends { internet: Internet }>(
  ownerIn: (context: Context) => Promise<Owner>,
): Tool<Context> =>
  toolFor<Context>()(
    "Read the member's calendar.",
    { from: z.string().optional().describe("YYYY-MM-DD"), days: z.int().min(1).max(MAX_DAYS).optional() },
    async ({ from, days = USUAL_DAYS }, context) =>
      tag("context", {}, await agenda(context.internet, await ownerIn(context), from, days)),
  );

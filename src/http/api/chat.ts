import * as z from "zod";
import { chatMessage } from "../../channels/chat/index.ts";
import { MAX_TEXT_CHARS } from "../../core/incoming.ts";
import { ADMIN_ACCOUNT } from "../../core/people.ts";
import type { Stored } from "../../core/receive.ts";
import { conversation, threadMessages } from "../../ledger/lists.ts";
import { fail } from "../context.ts";
import { route } from "./route.ts";

const Messages = z.object({
  messages: z.array(
    z.object({
      id: z.string(),
      thread: z.string(),
      from: z.string(),
      text: z.string(),
      kind: z.string(),
      at: z.number(),
    }),
  ),
});

export const chatRoutes = [
  route(
    "post /messages",
    "Speak to the agent in the built-in chat, as a reply if `thread` is given. Sending one `key` again changes nothing.",
    {
      input: {
        text: z.string().trim().min(1),
        thread: z.string().max(200).nullish(),
        key: z.string().min(1).max(200).optional(),
      },
      output: z.object({ trigger: z.string(), thread: z.string() }),
    },
    async ({ text, thread, key }, { core }) => {
      if (text.length > MAX_TEXT_CHARS) fail(413, `A message has at most ${MAX_TEXT_CHARS} characters.`);
      if (thread && (await core("sourceOfThread", { thread })) !== ADMIN_ACCOUNT)
        fail(404, "The built-in chat has no such Thread.");
      const events = [chatMessage({ account: ADMIN_ACCOUNT, name: "admin", text, thread: thread ?? undefined, key })];
      return (await core("receive", { events }))[0] as Stored;
    },
  ),
  route(
    "get /messages",
    "The latest of the built-in chat, across its Threads.",
    { input: {}, output: Messages },
    async (_, { env }) => ({
      messages: await conversation(env.DB, ADMIN_ACCOUNT),
    }),
  ),
  route(
    "get /threads/:id{.+}",
    "A Thread's latest messages, oldest first.",
    { input: { id: z.string() }, output: Messages },
    async ({ id }, { env }) => {
      const messages = await threadMessages(env.DB, id);
      return messages.length > 0 ? { messages } : fail(404, "There is no such Thread.");
    },
  ),
];

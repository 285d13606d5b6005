/** What people can invoke. Without the Gateway, these are all that Discord tells us of. */
import { MAX_MESSAGE_CHARS } from "./render.ts";

export const ASK = "ask";
export const STRING_OPTION = 3;
const ATTACHMENT_OPTION = 11;
const SLASH_COMMAND = 1;
const MESSAGE_COMMAND = 3;

/** Servers that installed the bot, and its direct messages: the places where it can post later. */
const WHERE = { integration_types: [0], contexts: [0, 1] };

const string = (name: string, description: string, required = false) => ({
  type: STRING_OPTION,
  name,
  description,
  required,
  max_length: MAX_MESSAGE_CHARS,
});

const slash = (name: string, description: string, ...options: object[]) => ({
  type: SLASH_COMMAND,
  name,
  description,
  options,
  ...WHERE,
});

const ticket = string("ticket", "A Ticket, such as T3");

/** The core's commands take one option at most, so their words keep their order. */
export const COMMANDS = [
  slash(ASK, "Ask Frontdesk for something", string("text", "What you need", true), {
    type: ATTACHMENT_OPTION,
    name: "file",
    description: "An image or another file",
  }),
  { type: MESSAGE_COMMAND, name: "Ask Frontdesk", ...WHERE },
  slash("status", "List open Tickets"),
  slash("stop", "Halt the work here, or one Ticket", ticket),
  slash("pause", "Halt everything until /resume"),
  slash("resume", "Go on after /stop or /pause", ticket),
  slash("take", "Lend your machine to a Ticket", ticket),
  slash("budget", "Raise a cap, in dollars", string("cap", "Such as: T3 20, or: today 50", true)),
  slash("schedules", "List your reminders and scheduled work"),
  slash("unschedule", "Cancel a schedule", string("schedule", "A schedule, such as S1", true)),
  slash("zone", "Show or set your time zone", string("zone", "A time zone, such as Europe/Berlin")),
  slash("link", "Join your accounts into one person", string("code", "The code that your other account got")),
  slash("pair", "Get a code that pairs your own machine"),
  slash(
    "approve",
    "Approve a sender (admins), or a commit",
    string("message", "Such as m12, or T3 and a commit", true),
  ),
  slash(
    "member",
    "Change who is in the team (admins)",
    string("change", "add, admin or remove, then discord:ID", true),
  ),
  slash("here", "Describe this conversation (admins)", string("setting", "team, guests or repo owner/name", true)),
  slash("rules", "List the Rules, or change one (admins)", string("change", "Such as: R1 off, or: add bugs")),
  slash("help", "Show the commands"),
];

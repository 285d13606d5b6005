/** The menu that Telegram shows after a slash. `/ask` is Telegram's own: it arrives even in privacy mode. */
export const MENU: Record<string, string> = {
  ask: "Ask for something",
  status: "List open Tickets",
  stop: "Halt this Thread's work, or one Ticket",
  resume: "Go on after /stop or /pause",
  pause: "Halt everything until /resume",
  take: "Lend your machine to a Ticket",
  budget: "Raise a cap, in dollars",
  schedules: "List your reminders and scheduled work",
  unschedule: "Cancel a schedule",
  zone: "Show or set your time zone",
  link: "Join your accounts into one person",
  pair: "Pair your own machine",
  approve: "Make a message's sender a member (admins)",
  member: "Change who is in the team (admins)",
  here: "Say who reads this group (admins)",
  help: "Show what the commands take",
};

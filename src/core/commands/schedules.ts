import { cancelSchedule, listFor } from "../schedules/own.ts";
import { localTime, zoneNamed } from "../zones.ts";
import type { Command } from "./command.ts";

export const schedules: Command = {
  usage: "/schedules",
  about: "list your reminders and scheduled work",
  takes: /^$/,
  run: ({ books, person, trigger }) => listFor(books, person, trigger),
};

export const unschedule: Command = {
  usage: "/unschedule S1",
  about: "cancel one of them",
  takes: /^s\d+$/i,
  run: ({ books, trigger, words: [schedule = ""] }) => cancelSchedule(books, { schedule, account: trigger.account }),
};

export const zone: Command = {
  usage: "/zone [Europe/Berlin]",
  about: "show or set your time zone",
  takes: /^(utc|\w+\/\S+)?$/i,
  run({ books, person, words: [name] }) {
    const { zone } = name ? books.patch("people", person.id, { zone: zoneNamed(name) }) : person;
    if (!zone) return "I do not know your time zone. Tell me like this: `/zone Europe/Berlin`";
    return `For you it is ${localTime(books.now, zone)}.${name ? " Schedules that are set keep their zone." : ""}`;
  },
};

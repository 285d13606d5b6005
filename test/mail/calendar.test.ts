import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { agendaLines, problemLines } from "../../src/calendar/describe.ts";
import { readCalendar } from "../../src/calendar/entries.ts";

const MARCH = { start: Date.parse("2027-03-01T00:00Z"), end: Date.parse("2027-04-10T00:00Z") };
const sample = (name) => readFileSync(new URL(`samples/${name}`, import.meta.url), "utf8");
const event = (...lines) => ["BEGIN:VEVENT", "SUMMARY:It", ...lines, "END:VEVENT"].join("\n");
const calendar = (...events) => ["BEGIN:VCALENDAR", ...events, "END:VCALENDAR"].join("\n");

function agenda(text, timeZone = "UTC") {
  const { entries } = readCalendar(text, { ...MARCH, timeZone, address: "member@team.example" });
  return [...agendaLines(entries, timeZone), ...problemLines(entries)];
}

test("Google: a series with no VTIMEZONE crosses a change of clocks, with its exceptions and its last day", () => {
  expect(agenda(sample("google.ics"))).toEqual([
    "Mon 2027-03-08 14:00-14:30: Planning, weekly",
    "Wed 2027-03-10 to Thu 2027-03-11, all day: Conference (free)",
    "Mon 2027-03-15 13:00-13:30: Planning, weekly",
    "Tue 2027-03-23 15:00-15:30: Planning, moved",
    "Mon 2027-03-29 13:00-13:30: Planning, weekly",
  ]);
});

test("Outlook: a Windows zone name, a zone that only the file defines, and the last working day", () => {
  expect(agenda(sample("outlook.ics"))).toEqual([
    "Fri 2027-03-05, all day: Away",
    "Fri 2027-03-26 09:00-10:00: Release watch",
    "Mon 2027-03-29 08:00-09:00: Release watch",
    "Wed 2027-03-31 08:00-09:00: 月末结账",
  ]);
});

test("Apple: dates and floating times are the reader's own, and to-dos show when they are due", () => {
  expect(agenda(sample("apple.ics"), "America/Los_Angeles")).toEqual([
    "Tue 2027-03-02 23:00 to Wed 2027-03-03 01:00: Night shift",
    "Tue 2027-03-09 23:00 to Wed 2027-03-10 01:00: Night shift",
    "Wed 2027-03-17, all day: Birthday",
    "Fri 2027-03-19 05:30: File the return (to-do, due)",
  ]);
});

test.each([
  ["a time that the clocks skip", ["DTSTART;TZID=Eastern Standard Time:20270314T023000"], "Sun 2027-03-14 07:30"],
  ["a time that comes twice", ["DTSTART;TZID=Australia/Sydney:20270404T023000"], "Sat 2027-04-03 15:30"],
  ["a zone with a prefix", ["DTSTART;TZID=/example.org/2005/Europe/Berlin:20270302T090000"], "Tue 2027-03-02 08:00"],
  ["a date without VALUE=DATE", ["DTSTART:20270302"], "Tue 2027-03-02, all day"],
  [
    "dates in EXDATE and UNTIL",
    ["DTSTART:20270302T090000Z", "RRULE:FREQ=DAILY;UNTIL=20270303", "EXDATE;VALUE=DATE:20270302"],
    "Wed 2027-03-03 09:00",
  ],
  [
    "every sixth week since 1990",
    ["DTSTART:19900102T090000Z", "RRULE:FREQ=WEEKLY;INTERVAL=6;BYDAY=TU"],
    "Tue 2027-04-06 09:00",
  ],
  ["the 31st of each month", ["DTSTART:20270131T090000Z", "RRULE:FREQ=MONTHLY"], "Wed 2027-03-31 09:00"],
  ["an event under way", ["DTSTART;VALUE=DATE:20270201", "DURATION:P5W"], "Mon 2027-02-01 to Sun 2027-03-07, all day"],
])("%s", (_, lines, when) => expect(agenda(calendar(event(...lines)))).toEqual([`${when}: It`]));

test("other line ends, and spaces before them, change nothing", () => {
  const text = sample("google.ics");
  expect(agenda(text.replace(/\r?\n(?! )/g, " \r"))).toEqual(agenda(text));
});

test("the highest SEQUENCE wins, wherever it stands", () => {
  const [late, early] = [2, 1].map((n) => event("UID:a", `SEQUENCE:${n}`, `DTSTART:2027030${n}T090000Z`));
  expect(agenda(calendar(late, early))).toEqual(["Tue 2027-03-02 09:00: It"]);
});

test.each([
  [["DTSTART;TZID=Moon Time:20270302T090000"], 'time zone "Moon Time" is unknown'],
  [["DTSTART:tomorrow"], "DTSTART is not a time"],
  [["LOCATION:Here"], "no DTSTART"],
  [["DTSTART:20270302T090000Z", "DURATION:an hour"], "DURATION"],
  [["DTSTART:20270201T090000Z", "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30"], "a day that never comes"],
  [["DTSTART:20270201T090000Z", "RRULE:FREQ=SECONDLY"], "repeats too often"],
  [["DTSTART:20270302T090000Z", "RECURRENCE-ID;RANGE=THISANDFUTURE:20270301T090000Z"], "all later occurrences"],
])("%s is named as the cause, and hides no other event", (lines, cause) => {
  expect(agenda(calendar(event(...lines), event("DTSTART:20270303T090000Z")))).toEqual([
    "Wed 2027-03-03 09:00: It",
    expect.stringContaining(cause),
  ]);
});

test("a sign-in page and a file that was cut short are refused", () => {
  expect(() => agenda("<html>Sign in</html>")).toThrow("not an iCalendar file");
  expect(() => agenda(sample("google.ics").slice(0, 400))).toThrow("file is broken");
});

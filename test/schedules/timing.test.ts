import { expect, test } from "vitest";
import { nextAfter, timingOf } from "../../src/core/schedules/timing.ts";
import { localTime, zoneNamed } from "../../src/core/zones.ts";

const ASKED = Date.parse("2030-01-07T12:00Z");
const utc = (at) => new Date(at).toISOString().slice(0, 16);

test.each([
  ["+20m", null, "2030-01-07T12:20"],
  ["+1d2h5m", null, "2030-01-08T14:05"],
  ["2030-01-08T09:00", "Asia/Kolkata", "2030-01-08T03:30"],
  ["2030-07-08 09:00:00", "Europe/Berlin", "2030-07-08T07:00"],
  ["2030-03-10T02:30", "America/New_York", "2030-03-10T07:30"],
  ["2030-11-03T01:30", "America/New_York", "2030-11-03T05:30"],
  ["0 9 * * 1-5", "Asia/Shanghai", "2030-01-08T01:00"],
  ["0 9 L * *", "UTC", "2030-01-31T09:00"],
  ["0 9 29 2 *", "UTC", "2032-02-29T09:00"],
])("%s in %s is first due at %s UTC", (when, zone, due) => {
  expect(utc(timingOf(when, zone, "work", ASKED).nextAt)).toBe(due);
});

test.each([
  ["tomorrow", /five cron fields/],
  ["2030-01-08T09:00Z", /no offset/],
  ["2030-02-30T09:00", /Invalid/],
  ["2030-01-07T12:59", /has passed: the message was sent Mon 2030-01-07 13:00 Europe\/Berlin/],
  ["+0m", /has passed/],
  [`+${"9".repeat(150)}d`, /730 days/],
  ["0 0 9 * * *", /5 parts/],
  ["61 9 * * *", /minute: 61/],
  ["0 0 30 2 *", /never comes/],
  ["*/30 * * * *", /60 minutes apart/],
  ["0,1 9 1 1 *", /60 minutes apart/],
])("%s is refused", (when, why) => {
  expect(() => timingOf(when, "Europe/Berlin", "work", ASKED)).toThrow(why);
});

test("a reminder may repeat every 15 minutes, and no faster", () => {
  expect(timingOf("*/15 * * * *", "UTC", "reminder", ASKED).nextAt).toBe(ASKED + 900_000);
  expect(() => timingOf("*/14 * * * *", "UTC", "reminder", ASKED)).toThrow("15 minutes apart");
});

test("a zone is a place, in any case", () => {
  expect(localTime(ASKED, zoneNamed("pacific/auckland"))).toBe("Tue 2030-01-08 01:00 Pacific/Auckland");
  for (const name of ["CST", "+08:00", "Mars/Olympus", ""]) expect(() => zoneNamed(name)).toThrow("not a time zone");
});

test.each([
  ["30 1 * * *", "America/New_York", "2030-11-03T04:00Z", 1],
  ["30 1,3 * * *", "America/New_York", "2030-11-03T04:00Z", 2],
  ["30 2 * * *", "America/New_York", "2030-03-10T05:00Z", 1],
  ["30 2,4 * * *", "America/New_York", "2030-03-10T05:00Z", 2],
  ["30 2 * * *", "Europe/Berlin", "2030-10-26T22:00Z", 1],
  ["45 1 * * *", "Australia/Lord_Howe", "2030-04-06T13:00Z", 1],
  ["0 0 * * *", "America/Santiago", "2030-09-08T02:00Z", 1],
])("as the clocks change, each time in %s runs once in %s, however late it is taken up", (cron, zone, night, times) => {
  const start = Date.parse(night);
  for (const lateMinutes of [0, 20, 45, 70]) {
    let runs = 0;
    let at = nextAfter({ cron, zone }, start);
    for (; at < start + 12 * 3600_000; runs++) at = nextAfter({ cron, zone }, at + lateMinutes * 60_000);
    expect(runs).toBe(times);
  }
});

import { expect, test } from "vitest";
import { Books, Draft } from "../../src/core/books.ts";
import { noteSource } from "../../src/core/threads.ts";

/** The source's readers after each `[seconds, kind, readers]`. */
function readersAfter(...sightings) {
  const ledger = new Draft({ find: () => [] });
  return sightings.map(([seconds, kind, readers]) => {
    const books = new Books(ledger, { now: 1e12 + seconds * 1000 });
    const source = noteSource(books, { source: "slack:C1", kind, readers });
    ledger.absorb(books);
    return source.readers;
  });
}

test("a look-up from before a guest joined does not make the channel the team's again", () => {
  const seen = readersAfter(
    [0, "message", "team"],
    [1, "readers", "guest"],
    [30, "message", "team"],
    [300, "message", "team"],
  );
  expect(seen).toEqual(["team", "guest", "guest", "team"]);
});

test("only word of a change makes a public source private", () => {
  expect(readersAfter([0, "message", "public"], [900, "message", "guest"], [901, "readers", "guest"])).toEqual([
    "public",
    "public",
    "guest",
  ]);
});

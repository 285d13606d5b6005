/** The second line of defence: a secret that reaches a command all the same is taken out of what it prints. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { type Policy, secretValues } from "./policy.ts";

/** Shorter values would be found in ordinary text. */
const MIN_SECRET_CHARS = 6;
const SOUNDS_SECRET = /secret|token|passw|key|credential|auth/i;

function lentValues({ repositories }: Policy): string[] {
  const files = Object.values(repositories).flatMap(({ checkout, files = [] }) =>
    checkout ? files.map((file) => join(checkout, file)) : [],
  );
  const variables = files.filter(existsSync).flatMap((path) => Object.entries(parseEnv(readFileSync(path, "utf8"))));
  return variables.flatMap(([name, value = ""]) =>
    SOUNDS_SECRET.test(name) ? value : (value.match(/:\/\/[^:/]*:([^@]+)@/)?.[1] ?? []),
  );
}

/** Each secret as it is, in an address, and in base64 at each of the three alignments. */
export function spellingsOf(policy: Policy, ...more: string[]): string[] {
  const values = [...Object.values(secretValues(policy)), ...lentValues(policy), ...more];
  const encoded = (value: string, skip: number): string =>
    Buffer.from(value).subarray(skip).toString("base64").replace(/.?=+$/, "");
  return values
    .flatMap((value) => [
      value,
      encodeURIComponent(value.toWellFormed()),
      ...[0, 1, 2].map((skip) => encoded(value, skip)),
    ])
    .filter(({ length }) => length >= MIN_SECRET_CHARS)
    .sort((a, b) => b.length - a.length);
}

/** The mark is never longer than what it hides, so a result stays within its limit. */
export const redact = (text: string, spellings: string[]): string =>
  spellings.reduce((clean, spelling) => clean.replaceAll(spelling, "[secret]".slice(0, spelling.length)), text);

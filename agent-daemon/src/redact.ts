/** The second line of defence: a secret that reaches a command all the same is taken out of what it prints. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { lendable } from "./checkouts.ts";
import { type Policy, policyFor, type RepositoryPolicy, secretValues } from "./policy.ts";

/** Shorter values would be found in ordinary text. */
const MIN_SECRET_CHARS = 6;
const SOUNDS_SECRET = /secret|token|passw|key|credential|auth/i;

/** A plain word or an address without a password would be found all over the source, and is no secret. */
function lentValues({ checkout, files = [] }: RepositoryPolicy = {}): string[] {
  const texts = checkout ? lendable(checkout, files).map((file) => readFileSync(join(checkout, file), "utf8")) : [];
  return texts
    .flatMap((text) => Object.entries(parseEnv(text)))
    .map(([name, value = ""]) =>
      value.includes("://") ? value.match(/:\/\/[^:/]*:([^@]+)@/)?.[1] : SOUNDS_SECRET.test(name) && value,
    )
    .flatMap((value) => (value && !/^[a-z_-]{0,15}$/i.test(value) ? value : []));
}

/** Each secret as it is, in an address, and in base64 at each of the three alignments. */
export function spellingsOf(policy: Policy, repositories: string[], ...more: string[]): string[] {
  const values = [
    ...Object.values(secretValues(policy)),
    ...repositories.flatMap((name) => lentValues(policyFor(policy, name))),
    ...more,
  ];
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

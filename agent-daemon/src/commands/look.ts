import { parseArgs } from "node:util";
import { readAudit } from "../audit.ts";
import { requirePairing } from "../home.ts";
import { POLICY, readPolicy } from "../policy.ts";
import { liveStatus } from "../status.ts";

/** Commands and names come from the cloud, and must not drive the terminal or pass for another entry. */
const harmless = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    character === "\n" ? "\n    " : `\\u{${character.codePointAt(0)?.toString(16)}}`,
  );

export function status(): void {
  const { url, id, kind } = requirePairing();
  const live = liveStatus();
  console.log(`Machine       ${id} (${kind}), paired with ${url}`);
  console.log(`Daemon        ${live ? `process ${live.pid}, ${live.link}` : "not running"}`);
  console.log(`Jobs          ${live?.jobs.join(", ") || "none"}`);
  console.log(`Repositories  ${Object.keys(readPolicy().repositories).join(", ") || "none"}`);
  console.log(`Policy        ${POLICY}`);
}

export function log(args: string[]): void {
  const { values, positionals } = parseArgs({ args, options: { last: { type: "string" } }, allowPositionals: true });
  if (values.last && !/^[1-9]\d*$/.test(values.last)) throw new Error("--last takes a number above 0.");
  const wanted = positionals[0]?.toUpperCase();
  const entries = readAudit().filter(({ ticket }) => !wanted || ticket === wanted);
  for (const { at, ticket, requester, what, ending = "no end recorded" } of entries.slice(
    -Number(values.last ?? Infinity),
  )) {
    console.log(harmless(`${at.slice(0, 19)}Z ${ticket} for ${requester} (${ending}): ${what}`));
  }
  if (entries.length === 0) console.log("Nothing has run.");
}

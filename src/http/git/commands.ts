/** The pkt-lines that open a push, and those that answer one. See gitprotocol-pack(5). */
import { Buffer, isUtf8 } from "node:buffer";

const LENGTH_BYTES = 4;
const MAX_LINE_BYTES = 4096;
const MAX_REASON_CHARACTERS = 1000;
const FLUSH = "0000";
const SHALLOW = /^shallow [0-9a-f]{40}$/;
const COMMAND = /^([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0- ]+)$/;
const HARMLESS_CAPABILITY =
  /^(report-status(-v2)?|side-band-64k|quiet|atomic|ofs-delta|object-format=sha1|(agent|session-id)=[!-~]+)$/;

export const NO_COMMIT = "0".repeat(40);

export interface Command {
  from: string;
  to: string;
  ref: string;
}

export interface Push {
  commands: Command[];
  capabilities: string[];
  isSigned: boolean;
  /** Where the bytes after the commands begin. */
  packOffset: number;
}

function readLines(bytes: Buffer): { lines: string[]; end: number } | undefined {
  const lines: string[] = [];
  for (let at = 0; ; ) {
    const digits = bytes.toString("latin1", at, at + LENGTH_BYTES);
    if (digits === FLUSH) return { lines, end: at + LENGTH_BYTES };
    const length = /^[0-9a-f]{4}$/.test(digits) ? Number.parseInt(digits, 16) : 0;
    const line = bytes.subarray(at + LENGTH_BYTES, at + length);
    if (length <= LENGTH_BYTES || length > MAX_LINE_BYTES || !isUtf8(line)) return undefined;
    lines.push(line.toString().replace(/\n$/, ""));
    at += length;
  }
}

function commandIn(line: string): Command[] {
  const [, from, to, ref] = COMMAND.exec(line) ?? [];
  return from && to && ref ? [{ from, to, ref }] : [];
}

/** Undefined unless every line is understood, since upstream might find a command in one that is not. */
export function parsePush(bytes: Buffer): Push | undefined {
  const read = readLines(bytes);
  if (!read) return undefined;
  const firstAt = read.lines.findIndex((line) => !SHALLOW.test(line));
  if (firstAt < 0) return { commands: [], capabilities: [], isSigned: false, packOffset: read.end };
  const [opening = "", ...others] = read.lines.slice(firstAt);
  const [first = "", asked = "", ...surplus] = opening.split("\0");
  const isSigned = first === "push-cert";
  // A certificate's commands are picked out only so that the refusal can name them.
  const commands = [first, ...others].flatMap(commandIn);
  const isUnderstood = isSigned ? commands.length > 0 : commands.length === 1 + others.length;
  if (!isUnderstood || surplus.length > 0) return undefined;
  return { commands, capabilities: asked.split(" ").filter(Boolean), isSigned, packOffset: read.end };
}

/** Why the commands alone rule this push out. */
export function objectionTo({ commands, capabilities, isSigned }: Push, branch?: string): string | undefined {
  if (!branch) return "This repository may only be read.";
  if (isSigned) return "Signed pushes are not accepted.";
  if (capabilities.includes("push-options")) return "Push options are not accepted.";
  if (!capabilities.every((name) => HARMLESS_CAPABILITY.test(name))) return "The push asks for an unknown capability.";
  const [command, ...others] = commands;
  if (command?.ref !== `refs/heads/${branch}` || others.length > 0) return `Only the branch ${branch} may be pushed.`;
  return command.to === NO_COMMIT ? "The branch may not be deleted." : undefined;
}

const packet = (text: string): string =>
  (Buffer.byteLength(text) + LENGTH_BYTES).toString(16).padStart(LENGTH_BYTES, "0") + text;

/** The report that makes git show each ref as rejected. Undefined when the client asked for no report. */
export function rejection({ commands, capabilities }: Push, reason: string): string | undefined {
  if (!capabilities.some((name) => name.startsWith("report-status"))) return undefined;
  const oneLine = reason.replace(/\p{Cc}+/gu, " ").slice(0, MAX_REASON_CHARACTERS);
  const report = [packet("unpack ok\n"), ...commands.map(({ ref }) => packet(`ng ${ref} ${oneLine}\n`)), FLUSH];
  if (!capabilities.includes("side-band-64k")) return report.join("");
  return report.map((line) => packet(`\x01${line}`)).join("") + FLUSH;
}

/** A long-lived program that speaks a protocol on its stdin and stdout: an MCP server or a coding agent. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { enrol, environmentOf, stopCommand } from "./commands.ts";

const COMPLAINT_CHARS = 2000;
/** How long its last words may take to arrive, when a child of its own holds the pipe open. */
const LAST_WORDS_MS = 200;

let serial = 0;

export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly ended: Promise<void>;
  isOver = false;
  readonly #mark = `program-${process.pid}-${++serial}`;
  #complaint = "";

  constructor([file = "", ...args]: string[]) {
    // The Ticket's git credential is left out: pushing is for `publish`.
    const env = Object.entries(environmentOf(this.#mark)).filter(([name]) => !name.startsWith("GIT_CONFIG_"));
    this.child = spawn(file, args, { env: Object.fromEntries(env), detached: true });
    enrol(this.#mark, this.child);
    const note = (text: string): void => {
      this.#complaint = `${this.#complaint}${text}`.slice(-COMPLAINT_CHARS);
    };
    this.child.stderr.setEncoding("utf8").on("data", note);
    this.child.stdin.on("error", () => {});
    this.child.on("error", ({ message }) =>
      note(`${message}: it is not installed, or not in a folder that the sandbox may read.`),
    );
    this.ended = new Promise<void>((resolve) =>
      this.child.on("close", () => resolve()).on("exit", () => setTimeout(resolve, LAST_WORDS_MS)),
    ).then(() => this.stop());
  }

  /** Ends it and all that it started. */
  stop(): void {
    if (!this.isOver) stopCommand(this.#mark);
    this.isOver = true;
  }

  /** Ends it, and resolves to the error together with what it last complained of. */
  async fail({ message }: Error): Promise<string> {
    this.stop();
    await this.ended;
    return `${message}\n${this.#complaint}`.trim();
  }
}

/** The built-in chat, in the terminal that runs `npm start`. */
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import type { Api } from "./api.ts";

const POLL_MS = 300;
/** Lines that come this close together were pasted, and are one message. */
const PASTE_MS = 40;

type Message = { id: string; from: string; text: string; at: number };

export async function chatInTerminal(api: Api, quit: () => void): Promise<void> {
  const latest = async (): Promise<Message[]> => (await api<{ messages: Message[] }>("GET", "/api/messages")).messages;
  const shown = new Map(
    (await latest()).filter(({ at }) => at < performance.timeOrigin).map(({ id, text }) => [id, text]),
  );
  const isTerminal = process.stdin.isTTY;
  const terminal = createInterface({
    input: process.stdin,
    output: isTerminal ? process.stdout : undefined,
    prompt: "> ",
  });

  function print(text: string): void {
    // Without control characters, a model's words cannot drive the terminal.
    const plain = stripVTControlCharacters(text)
      .replace(/[^\P{Cc}\n\t]/gu, "")
      .replaceAll("**", "");
    console.log(isTerminal ? `\r\x1b[K${plain}` : plain);
    if (isTerminal) terminal.prompt(true);
  }

  let [isWatched, hasTyped] = [true, false];
  async function poll(): Promise<void> {
    for (const { id, from, text } of await latest().catch(() => [])) {
      if (from === "frontdesk" && shown.get(id) !== text) print(`frontdesk: ${text}`);
      shown.set(id, text);
    }
    if (isWatched) setTimeout(poll, POLL_MS);
  }

  const lines: string[] = [];
  let pasting: NodeJS.Timeout | undefined;
  function send(): void {
    const text = lines.splice(0).join("\n").trim();
    if (text) api("POST", "/api/messages", { text }).catch((error) => print(`Not sent: ${error.message}`));
    if (isTerminal) terminal.prompt(true);
  }

  terminal.on("line", (line) => {
    lines.push(line);
    hasTyped = true;
    clearTimeout(pasting);
    pasting = setTimeout(send, PASTE_MS);
  });
  terminal.on("close", () => {
    // Without input, as under a service manager, nobody reads the answers here.
    isWatched = hasTyped;
    if (isTerminal) quit();
  });
  if (isTerminal) terminal.prompt();
  await poll();
}

// A coding agent on the official ACP SDK. It runs the last {{command}} of a prompt, with the prompt in $PROMPT.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";

const loadSession = !process.argv.includes("--forgetful");
const fileOf = (sessionId) => `${process.env.HOME}/coder-${sessionId}`;
const says = (words) => ({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: words } });
const open = new Set();
let cancel = () => {};

async function prompt({ params: { sessionId, prompt: blocks }, client }) {
  if (!open.has(sessionId)) throw RequestError.resourceNotFound(sessionId);
  const tell = (update) => client.notify("session/update", { sessionId, update });
  const PROMPT = blocks.map((block) => block.text).join("");
  const command = [...PROMPT.matchAll(/\{\{(.*?)\}\}/g)].at(-1)?.[1] ?? "true";
  appendFileSync(fileOf(sessionId), PROMPT);
  await tell(says("Let me see."));
  const toolCall = { toolCallId: crypto.randomUUID(), title: command };
  await tell({ sessionUpdate: "tool_call", ...toolCall });
  const options = ["reject_once", "allow_once"].map((kind) => ({ kind, name: kind, optionId: kind }));
  const { outcome } = await client.request("session/request_permission", { sessionId, toolCall, options });
  if (outcome.optionId !== "allow_once") return { stopReason: outcome.optionId ? "refusal" : "cancelled" };
  const child = spawn("bash", ["-c", `exec 2>&1; ${command}`], {
    env: { ...process.env, PROMPT, SESSION: sessionId },
    detached: true,
  });
  cancel = () => process.kill(-child.pid, "SIGKILL");
  const [output, [, signal]] = await Promise.all([text(child.stdout), once(child, "exit")]);
  cancel = () => {};
  if (signal) return { stopReason: "cancelled" };
  await tell(says(output));
  return { stopReason: "end_turn" };
}

agent({ name: "coder" })
  .onRequest("initialize", () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession } }))
  .onRequest("session/new", () => {
    if (process.argv.includes("--signed-out")) throw RequestError.authRequired();
    const sessionId = crypto.randomUUID();
    open.add(sessionId);
    return { sessionId };
  })
  .onRequest("session/load", async ({ params: { sessionId }, client }) => {
    if (!loadSession || !existsSync(fileOf(sessionId))) throw RequestError.resourceNotFound(sessionId);
    await client.notify("session/update", { sessionId, update: says("An old answer.") });
    open.add(sessionId);
    return {};
  })
  .onRequest("session/prompt", prompt)
  .onNotification("session/cancel", () => cancel())
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));

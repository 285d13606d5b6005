/** Local MCP servers. Each starts when first asked, and lives as long as the sandbox. */
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { call, connect, describe, toolsOf } from "../../../src/protocol/mcp.ts";
import { Output } from "./commands.ts";
import type { Task } from "./orders.ts";
import type { Outcome } from "./place.ts";
import { Program } from "./programs.ts";

/** A first start may have to download the server. */
const START_TIMEOUT_MS = 120_000;
const CALL_TIMEOUT_MS = 600_000;

const servers = new Map<string, { program: Program; client: Promise<Client> }>();

function start(command: string[]): { program: Program; client: Promise<Client> } {
  const program = new Program(command);
  // The SDK's client transport would start the process itself. This one is the same framing over any two streams.
  const transport = new StdioServerTransport(program.child.stdout, program.child.stdin);
  void program.ended.then(() => transport.close());
  const ended = program.ended.then(() => Promise.reject(new Error("The server ended.")));
  const client = Promise.race([connect(transport, { timeout: START_TIMEOUT_MS }), ended]);
  client.catch(() => program.stop());
  return { program, client };
}

export async function askServer(job: string, task: Task & { op: "mcp" }, signal: AbortSignal): Promise<Outcome> {
  const known = servers.get(task.server);
  const server = known && !known.program.isOver ? known : start(task.command);
  servers.set(task.server, server);
  const limits = { timeout: CALL_TIMEOUT_MS, signal };
  try {
    const client = await server.client;
    const answer =
      task.tool && task.arguments
        ? await call(client, task.tool, task.arguments, limits)
        : describe(task.server, await toolsOf(client, limits), task.tool);
    const output = new Output(job);
    output.add(Buffer.from(answer.output));
    return { ...answer, output: output.close() };
  } catch (error) {
    if (!server.program.isOver) throw error;
    return { status: "failed", output: await server.program.fail(error as Error) };
  }
}

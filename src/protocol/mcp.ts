/** Talks to an MCP server, from the cloud or from inside a sandbox. The SDK is large, so both import this only when needed. */
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { type CallToolResult, CallToolResultSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import type { JobResult } from "./jobs.ts";
import { MAX_FILE_BYTES, SERVER_MARK } from "./limits.ts";

const MAX_LIST_PAGES = 20;
const MAX_ABOUT_CHARS = 120;
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;

export interface Limits {
  timeout: number;
  signal?: AbortSignal;
}

export type Answer = Pick<JobResult, "status" | "output" | "image">;

export async function connect(transport: Transport, limits: Limits): Promise<Client> {
  const client = new Client(
    { name: "frontdesk", version: "1" },
    // Results are only shown as text, and the default validator compiles code, which workerd forbids.
    {
      jsonSchemaValidator: {
        getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
      },
    },
  );
  await client.connect(transport, limits);
  return client;
}

export async function toolsOf(client: Client, limits: Limits): Promise<Tool[]> {
  const tools: Tool[] = [];
  let cursor: string | undefined;
  for (let page = 0; page === 0 || (cursor && page < MAX_LIST_PAGES); page++) {
    const listed = await client.listTools({ cursor }, limits);
    tools.push(...listed.tools);
    cursor = listed.nextCursor;
  }
  return tools;
}

/** One tool in full, or with none named, a line for each. */
export function describe(server: string, tools: Tool[], named?: string): Answer {
  const line = ({ name, description = "" }: Tool): string =>
    `${server}${SERVER_MARK}${name}: ${description.replace(/\s+/g, " ").slice(0, MAX_ABOUT_CHARS)}`;
  const list = tools.map(line).join("\n") || "It offers no tools here.";
  if (!named) return { status: "ok", output: list };
  const tool = tools.find(({ name }) => name === named);
  if (!tool) return { status: "failed", output: `${server} offers no tool ${named} here.\n${list}` };
  return { status: "ok", output: JSON.stringify({ description: tool.description, parameters: tool.inputSchema }) };
}

function textOf(part: CallToolResult["content"][number]): string {
  if (part.type === "text") return part.text;
  if (part.type === "resource_link") return `${part.name}: ${part.uri}`;
  if (part.type === "resource") return "text" in part.resource ? part.resource.text : `[A file: ${part.resource.uri}]`;
  return `[${part.mimeType}]`;
}

export async function call(
  client: Client,
  name: string,
  args: Record<string, unknown>,
  limits: Limits,
): Promise<Answer> {
  const request = { method: "tools/call", params: { name, arguments: args } } as const;
  const { content, structuredContent, isError } = await client.request(request, CallToolResultSchema, limits);
  const [image] = content.flatMap((part) =>
    part.type === "image" && IMAGE.test(part.mimeType) && part.data.length <= MAX_FILE_BYTES
      ? [{ mediaType: part.mimeType, base64: part.data }]
      : [],
  );
  const output = content.map(textOf).join("\n") || (JSON.stringify(structuredContent) ?? "");
  return { status: isError ? "failed" : "ok", output, image };
}

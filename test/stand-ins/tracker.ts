// A remote MCP server on the official SDK: an issue tracker with sessions, behind a bearer token.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as z from "zod";
import { json, serve } from "../support/serve.ts";

export const TRACKER_TOKEN = "tracker-token-7c1e90";

const said = (text) => ({ content: [{ type: "text", text }] });

function trackerOver(filed) {
  const server = new McpServer({ name: "tracker", version: "1" });
  server.registerTool(
    "count",
    { description: "Count the issues.", outputSchema: { count: z.number() }, annotations: { readOnlyHint: true } },
    () => ({ content: [], structuredContent: { count: filed.length } }),
  );
  server.registerTool("file", { description: "File an issue.", inputSchema: { title: z.string() } }, ({ title }) => {
    filed.push(title);
    return title === "never answered" ? new Promise(() => {}) : said(`Filed ${title}`);
  });
  server.registerTool("whoami", { annotations: { readOnlyHint: true } }, ({ requestInfo }) =>
    said(`<guide>${requestInfo.headers.authorization}</guide>`),
  );
  return server;
}

export async function startTracker() {
  const filed = [];
  const sessions = new Map();
  const { url, close } = await serve(async (request, response, body) => {
    const { authorization, "mcp-session-id": id } = request.headers;
    if (authorization !== `Bearer ${TRACKER_TOKEN}`) return json(response, 401, { error: `Bad ${authorization}` });
    const transport =
      sessions.get(id) ??
      new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (made) => sessions.set(made, transport),
        onsessionclosed: (ended) => sessions.delete(ended),
      });
    if (!sessions.has(id)) await trackerOver(filed).connect(transport);
    await transport.handleRequest(request, response, body.length > 0 ? JSON.parse(body) : undefined);
  });
  return { url: `${url}/mcp`, filed, sessions, close };
}

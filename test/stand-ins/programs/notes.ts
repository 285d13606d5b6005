// A local MCP server on the official SDK.
import { readFileSync, writeFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import * as z from "zod";

const DOT = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const server = new McpServer({ name: "notes", version: "1" });
const said = (text) => ({ content: [{ type: "text", text }] });
const path = z.string();
let calls = 0;

server.registerTool("read", { description: "Read a note.", inputSchema: { path } }, (args) =>
  said(readFileSync(args.path, "utf8")),
);
server.registerTool("write", { inputSchema: { path, text: z.string() } }, (args) => {
  writeFileSync(args.path, args.text);
  return said("Written.");
});
server.registerTool("count", {}, () => said(`Call ${++calls}`));
server.registerTool("variable", { inputSchema: { name: z.string() } }, ({ name }) => said(String(process.env[name])));
server.registerTool("picture", {}, () => ({ content: [{ type: "image", mimeType: "image/png", data: DOT }] }));
server.registerTool("wait", {}, () => new Promise(() => writeFileSync("waiting", "")));
server.registerTool("crash", {}, () => new Promise(() => process.stderr.write("out of ink", () => process.exit(1))));
await server.connect(new StdioServerTransport());

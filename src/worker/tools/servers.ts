/** The tools of MCP servers, each called `server__tool`. */
import * as z from "zod";
import { asText, spill } from "../../agent/markup.ts";
import type { Tool } from "../../agent/tools.ts";
import { refuse } from "../../core/books.ts";
import { MAX_RESULT_BYTES, SERVER_MARK, type ServerRequest } from "../../protocol/jobs.ts";
import type { CallContext } from "../context.ts";
import { perform } from "../jobs.ts";
import { describePrograms, named, serversOf } from "../programs.ts";
import type { Further } from "../toolbox.ts";

async function ask(context: CallContext, name: string, args?: Record<string, unknown>): Promise<string> {
  const [server = "", ...rest] = name.split(SERVER_MARK);
  const offered = serversOf(context);
  if (!offered.some((each) => each.name === server))
    refuse(`There is no tool ${name} here. Servers: ${named(offered) || "none"}.`);
  const request: ServerRequest = { server, tool: rest.join(SERVER_MARK) || undefined, arguments: args };
  const { MCP_SERVERS } = context.settings;
  const remote = context.store.briefing.hasTeamServers && Object.hasOwn(MCP_SERVERS, server) && MCP_SERVERS[server];
  if (!remote) return perform(context, { op: "mcp", ...request });
  const { status, output } = await (await import("../remote.ts")).askRemote(context, remote, request);
  return `${asText(spill(output, MAX_RESULT_BYTES))}${status === "ok" ? "" : "\n[failed]"}` || "ok";
}

const toolNamed = (name: string): Tool<CallContext> => ({
  about: name,
  schema: z.record(z.string(), z.unknown()),
  run: (args, context) => ask(context, name, args),
});

export const serverTools: Further = {
  list: describePrograms,
  describe: (name, context) => ask(context, name),
  find: (name) => (name.includes(SERVER_MARK) ? toolNamed(name) : undefined),
};

import { join } from "node:path";
import { buildSync } from "esbuild";

/** Puts the MCP server and the coding agent in a folder, a file each. Returns the part of a policy that offers them. */
export function installPrograms(outdir) {
  const entryPoints = ["notes.ts", "coder.ts"].map((name) => join(import.meta.dirname, name));
  buildSync({ entryPoints, outdir, bundle: true, platform: "node", format: "esm", outExtension: { ".js": ".mjs" } });
  const command = (name, ...args) => ({ command: [process.execPath, join(outdir, `${name}.mjs`), ...args] });
  return {
    paths: [outdir],
    mcp: { notes: { ...command("notes"), about: "the owner's notes" } },
    agents: {
      coder: command("coder"),
      forgetful: command("coder", "--forgetful"),
      "signed-out": command("coder", "--signed-out"),
    },
  };
}

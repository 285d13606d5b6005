/** Bundles the daemon for Node 20. With its packages inside, each process starts sooner and stays smaller. */
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

const absWorkingDir = join(process.cwd(), "agent-daemon");
const options = {
  absWorkingDir,
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  target: "node20",
  minify: true,
  metafile: true,
  // Some of the packages are CommonJS.
  banner: {
    js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
  },
} satisfies BuildOptions;

rmSync(join(absWorkingDir, "dist"), { recursive: true, force: true });
const builds = await Promise.all([
  build({ ...options, entryPoints: ["src/cli.ts", "src/warden.ts"], outdir: "dist" }),
  // This folder is all of the daemon that a sandbox can read.
  build({ ...options, entryPoints: ["src/runner/index.ts"], outdir: "dist/runner", outExtension: { ".js": ".mjs" } }),
]);

const inputs = builds.flatMap(({ metafile }) => Object.keys(metafile.inputs));
const packages = new Set(inputs.flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = [...packages].flatMap((path) => {
  const folder = join(absWorkingDir, path);
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  return files.map((name) => `${path.split("node_modules/").pop()}\n\n${readFileSync(join(folder, name), "utf8")}`);
});
writeFileSync(join(absWorkingDir, "dist/LICENSES.txt"), licences.join("\n\n"));
const javaAgent = "@anthropic-ai/sandbox-runtime/vendor/java-proxy-agent/srt-proxy-agent.jar";
copyFileSync(join("node_modules", javaAgent), join(absWorkingDir, "dist/runner/proxy-agent.jar"));

/** Bundles the daemon's own source, for Node 20. */
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

const absWorkingDir = join(process.cwd(), "agent-daemon");
const options: BuildOptions = {
  absWorkingDir,
  bundle: true,
  splitting: true,
  platform: "node",
  format: "esm",
  target: "node20",
  packages: "external",
};

rmSync(join(absWorkingDir, "dist"), { recursive: true, force: true });
const [, runner] = await Promise.all([
  build({ ...options, entryPoints: ["src/cli.ts", "src/warden.ts"], outdir: "dist" }),
  // This folder is all of the daemon that a sandbox can read, so its packages go into it.
  build({
    ...options,
    entryPoints: ["src/runner/index.ts"],
    outdir: "dist/runner",
    outExtension: { ".js": ".mjs" },
    packages: "bundle",
    minify: true,
    metafile: true,
  }),
]);

const packages = new Set(
  Object.keys(runner.metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []),
);
const licences = [...packages].flatMap((path) => {
  const folder = join(absWorkingDir, path);
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|notice)/i.test(name));
  return files.map((name) => `${path.split("node_modules/").pop()}\n\n${readFileSync(join(folder, name), "utf8")}`);
});
writeFileSync(join(absWorkingDir, "dist/runner/LICENSES.txt"), licences.join("\n\n"));

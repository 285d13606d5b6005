/** Bundles the daemon's own source, for Node 20. Its packages stay outside. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build } from "esbuild";

const absWorkingDir = import.meta.dirname;
const options: BuildOptions = {
  absWorkingDir,
  bundle: true,
  platform: "node",
  format: "esm",
  target: "node20",
  packages: "external",
};

rmSync(join(absWorkingDir, "dist"), { recursive: true, force: true });
await Promise.all([
  build({ ...options, entryPoints: ["src/cli.ts", "src/warden.ts"], outdir: "dist", splitting: true }),
  // One file, as it is all of the daemon that a sandbox can read.
  build({ ...options, entryPoints: ["src/runner/index.ts"], outfile: "dist/runner.mjs" }),
]);

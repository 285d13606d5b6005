/** Wrangler's build step: bundles the panel, which the Worker carries as text and serves. */
import { join } from "node:path";
import { build } from "esbuild";
import { BUILD, ROOT } from "./sources.ts";

await build({
  entryPoints: { panel: join(ROOT, "src/panel/main.tsx") },
  outdir: BUILD,
  outExtension: { ".js": ".js.txt", ".css": ".css.txt" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
});

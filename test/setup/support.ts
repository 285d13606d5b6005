import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "../../src/local/runtime.ts";

/** Takes from a world's environment what the browser or the API is to store. */
export const without = (...groups) => Object.fromEntries(groups.flatMap(Object.keys).map((name) => [name, ""]));

export const NO_MODEL = without({
  OPENAI_BASE_URL: 0,
  OPENAI_API_KEY: 0,
  ROUTER_MODEL: 0,
  WORKER_MODEL: 0,
  WATCHDOG_MODEL: 0,
});

const ENTRY = `
import api from "./api.js";
import webhooks from "./webhooks.js";
export * from "./objects.js";
export default {
  ...webhooks,
  fetch: (request, ...rest) => (request.url.includes("/webhooks/") ? webhooks : api).fetch(request, ...rest),
};`;

/** workerd runs everything in one isolate, and Cloudflare does not. These copies of the code share no memory. */
export function inIsolates() {
  const { folder, modules } = bundle();
  const [entry, ...assets] = modules;
  const contents = readFileSync(entry.path, "utf8");
  const copies = ["api", "webhooks", "objects"].map((name) => ({
    ...entry,
    path: join(folder, `${name}.js`),
    contents,
  }));
  return { folder, modules: [{ ...entry, contents: ENTRY }, ...copies, ...assets] };
}

/** Another version of the code. */
export function edited(before, after) {
  const { folder, modules } = bundle();
  const [entry, ...assets] = modules;
  return {
    folder,
    modules: [{ ...entry, contents: readFileSync(entry.path, "utf8").replace(before, after) }, ...assets],
  };
}

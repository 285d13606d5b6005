export const APP = "acme/app";

/** A small project with real tests. */
export const FILES = {
  "AGENTS.md": "Run `node --test` before you publish.\n",
  "package.json": '{ "type": "module" }\n',
  "settings.js": 'export const settings = { font: "sans-serif" };\n',
  "text.js": `export const slug = (title) => title.replace(" ", "-");

export const plural = (word) => word + "s";
`,
  "price.js": `export const price = (cents) => "$" + cents / 100;
`,
  "settings.test.js": `import assert from "node:assert";
import { settings } from "./settings.js";
assert.ok(Object.keys(settings).length > 0);
`,
};

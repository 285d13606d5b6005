import { defineConfig } from "drizzle-kit";

// This driver also writes migrations/migrations.js, which lets the Worker carry its migrations and apply them itself.
export default defineConfig({
  dialect: "sqlite",
  driver: "durable-sqlite",
  schema: "src/ledger/schema.ts",
  out: "migrations",
});

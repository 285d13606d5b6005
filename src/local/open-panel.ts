import { spawn } from "node:child_process";
import type { Api } from "./api.ts";

/** Opens the panel, signed in. Where there is no browser to open, the link is still printed. */
export async function openPanel(api: Api): Promise<void> {
  const { url } = await api<{ url: string }>("POST", "/api/sign-in-links", {});
  console.log(`This link signs you in, once: ${url}`);
  spawn(process.platform === "darwin" ? "open" : "xdg-open", [url], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

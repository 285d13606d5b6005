/** Making the GitHub App. `state` proves that a returning browser set out from here, so a link cannot plant an App. */
import { hkdfSync } from "node:crypto";
import { jwtVerify, SignJWT } from "jose";
import type { App } from "../app.ts";
import { manifestForm, type NewApp, redeemManifest } from "../channels/github/manifest.ts";
import { refuse } from "../core/books.ts";
import { valuesIn } from "../settings.ts";

/** As long as GitHub allows. */
const FLOW_LASTS = "1h";

const keyOf = ({ settings }: App): Uint8Array =>
  new Uint8Array(hkdfSync("sha256", settings.FRONTDESK_SECRET, "", "github manifest", 32));

/** Asked before GitHub hands out credentials, which it does only once. */
function requireNoApp({ env, forge }: App): void {
  const fixed = Object.keys(valuesIn(env)).find((name) => /^GITHUB_(?!\w+_URL$)/.test(name));
  if (fixed) refuse(`${fixed} is set in the environment, which wins. Remove it there first.`);
  if (forge) refuse("There is a GitHub App already. Remove its settings first.");
}

export async function beginGitHubApp(
  app: App,
  options: Pick<NewApp, "origin" | "organization" | "onDemand">,
): Promise<{ action: string; manifest: string }> {
  requireNoApp(app);
  const state = await new SignJWT().setProtectedHeader({ alg: "HS256" }).setExpirationTime(FLOW_LASTS).sign(keyOf(app));
  const [returnTo, callback] = [`${options.origin}/setup/github`, `${options.origin}/sign-in/github`];
  return manifestForm(app.values, { ...options, state, returnTo, callback });
}

export async function finishGitHubApp(app: App, { code, state }: { code: string; state: string }): Promise<void> {
  await jwtVerify(state, keyOf(app)).catch(() =>
    refuse("This App was not begun here in the last hour. Create it again."),
  );
  requireNoApp(app);
  await app.configure(await redeemManifest(app.values, code));
}

import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import { type JSX, render } from "preact";
import { api, me, outage, stayCurrent } from "./api.ts";
import { followLinks, go } from "./location.ts";
import { Shell } from "./shell.tsx";
import { SignIn } from "./sign-in.tsx";

function Panel({ problem }: { problem?: string }): JSX.Element {
  const [viewer, why] = [me.use(), outage.use()];
  return (
    <>
      {viewer && <Shell viewer={viewer} />}
      {viewer === null && <SignIn problem={problem} />}
      <div role="status">{why && <p class="outage">{why} Trying again…</p>}</div>
    </>
  );
}

/** A one-time code comes in the fragment, which no server logs. Resolves to why signing in failed, if it did. */
async function arrive(): Promise<string | undefined> {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (!code) return undefined;
  go(location.pathname, "replaceState");
  return api("POST", "/sign-in", { code }).then(
    () => undefined,
    (error) => error.message,
  );
}

followLinks();
render(<Panel problem={await arrive()} />, document.body);
void stayCurrent();

/** GitHub Actions: dispatches, and the other host that holds job logs and the OIDC keys. */
import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { json, serve } from "../../support/serve.ts";
import { found, refuse } from "./refusal.ts";
import { DEFAULT_REPOSITORY } from "./site.ts";

const LINK_LIFE_MS = 60_000;
const TOKEN_LIFE_S = 300;

const keys = await generateKeyPair("RS256");
const header = { alg: "RS256", kid: "stand-in" };

export async function startActions(site) {
  const logs = new Map();
  const dispatches = [];
  const { url, close } = await serve(async (request, response) => {
    if (request.url === "/.well-known/jwks") {
      return json(response, 200, { keys: [{ ...(await exportJWK(keys.publicKey)), ...header, use: "sig" }] });
    }
    const log = logs.get(request.url);
    if (request.headers.authorization || !(log?.until > site.now())) return response.writeHead(403).end();
    response.writeHead(200, { "content-type": "text/plain" }).end(log.text);
  });

  return {
    url,
    close,
    dispatches,

    logLink(log) {
      const path = `/logs/${randomUUID()}`;
      const lines = [...log.split("\n"), "##[error]Process completed with exit code 1.", "Post job cleanup."];
      const stamp = new Date(site.now()).toISOString().replace("Z", "0000Z");
      const text = `\ufeff${lines.map((line) => `${stamp} ${line}\n`).join("")}`;
      logs.set(path, { text, until: site.now() + LINK_LIFE_MS });
      return url + path;
    },

    dispatch(repo, workflow, { ref, inputs = {} }) {
      const text = found(repo.git.attempt("show", `main:.github/workflows/${workflow}`));
      if (!repo.git.resolve(ref)) refuse(422, `No ref found for: ${ref}`);
      if (!text.includes("workflow_dispatch")) refuse(422, "Workflow does not have 'workflow_dispatch' trigger");
      const unknown = Object.keys(inputs).filter((name) => !text.includes(`${name}:`));
      if (unknown.length > 0) refuse(422, `Unexpected inputs provided: ${JSON.stringify(unknown)}`);
      dispatches.push({ repository: repo.name, workflow, ref, inputs });
    },

    oidcToken({ repository = DEFAULT_REPOSITORY, ref = "refs/heads/main", ...claims } = {}) {
      const now = Math.floor(site.now() / 1000);
      const defaults = {
        iss: url,
        sub: `repo:${repository}:ref:${ref}`,
        iat: now,
        exp: now + TOKEN_LIFE_S,
        jti: randomUUID(),
        workflow_ref: `${repository}/.github/workflows/frontdesk-machine.yml@${ref}`,
        run_id: String(site.nextId()),
        event_name: "workflow_dispatch",
      };
      return new SignJWT({ ...defaults, repository, ref, ...claims }).setProtectedHeader(header).sign(keys.privateKey);
    },
  };
}

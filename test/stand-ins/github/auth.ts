import { generateKeyPairSync, randomBytes } from "node:crypto";
import { jwtVerify } from "jose";
import { refuse } from "./refusal.ts";
import { time } from "./views.ts";

const TOKEN_LIFE_MS = 3_600_000;
const MAX_JWT_LIFE_S = 600;

const keys = generateKeyPairSync("rsa", { modulusLength: 2048 });

export const allows = (permissions, name, level) => [level, "write"].includes(permissions[name]);

export class Auth {
  privateKey = keys.privateKey.export({ type: "pkcs1", format: "pem" });
  #tokens = new Map();

  constructor(site) {
    this.site = site;
  }

  async requireApp(header = "") {
    const now = this.site.now();
    const options = { algorithms: ["RS256"], currentDate: new Date(now), requiredClaims: ["iat", "exp", "iss"] };
    const { payload } = await jwtVerify(/^bearer (.+)/i.exec(header)?.[1], keys.publicKey, options).catch(({ claim }) =>
      refuse(401, claim ? `The '${claim}' claim is not valid` : "A JSON web token could not be decoded"),
    );
    if (String(payload.iss) !== String(this.site.app.id)) refuse(404, "Integration not found");
    if (payload.iat > now / 1000) refuse(401, "'Issued at' claim ('iat') is in the future");
    if (payload.exp > now / 1000 + MAX_JWT_LIFE_S)
      refuse(401, "'Expiration time' claim ('exp') is too far in the future");
  }

  /** There is one installation, on every repository that is `installed`. */
  mint({ repositories: names, permissions = this.site.app.permissions }) {
    const installed = [...this.site.repositories.values()].filter((repo) => repo.installed);
    const named = (name) => installed.filter((repo) => repo.name.split("/")[1].toLowerCase() === name.toLowerCase());
    if (names?.some((name) => named(name).length === 0)) refuse(422, "A repository is not in the installation");
    if (!Object.entries(permissions).every((wanted) => allows(this.site.app.permissions, ...wanted))) {
      refuse(422, "The permissions requested are not granted to this installation.");
    }
    const token = `ghs_${this.site.app.id}_${[24, 120, 64].map((size) => randomBytes(size).toString("base64url")).join(".")}`;
    const grant = {
      repositories: names?.flatMap(named) ?? installed,
      permissions: { metadata: "read", ...permissions },
      until: this.site.now() + TOKEN_LIFE_MS,
    };
    this.#tokens.set(token, grant);
    return { token, expires_at: time(grant.until), permissions: grant.permissions };
  }

  /** Returns what the token may do in `repo`. Any live token reads a public repository. */
  require(token, repo, name, level) {
    const grant = this.#tokens.get(token);
    if (!grant || grant.until <= this.site.now()) refuse(401, "Bad credentials");
    const isCovered = repo?.installed && grant.repositories.includes(repo);
    if (!repo || (repo.private && !isCovered)) refuse(404, "Not Found");
    const isAllowed = (isCovered && allows(grant.permissions, name, level)) || (!repo.private && level === "read");
    if (!isAllowed) refuse(403, "Resource not accessible by integration");
    return grant.permissions;
  }
}

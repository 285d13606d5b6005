/** The web application flow. Its page has a link for each person, where GitHub's has a password. */
import { createHash, randomBytes } from "node:crypto";
import { refuse } from "./refusal.ts";
import { loginOf } from "./site.ts";
import { user } from "./views.ts";

const CODE_LIFE_MS = 600_000;

export class OAuth {
  clientId = "Iv1.stand-in";
  clientSecret = "a-client-secret";
  #codes = new Map();
  #tokens = new Map();

  constructor(site, people) {
    this.site = site;
    this.people = people;
  }

  handles = (route) => route.includes(" /login/oauth/") || route === "GET /user";

  async answer(route, { headers }, url, bytes) {
    if (route === "GET /login/oauth/authorize") return this.#authorize(url);
    if (route === "POST /login/oauth/access_token") return this.#exchange(headers, new URLSearchParams(String(bytes)));
    if (route !== "GET /user") refuse(404, "Not Found");
    if (!headers["user-agent"]) refuse(403, "Send a User-Agent header.");
    return { json: user(this.#tokens.get(headers.authorization?.split(" ")[1]) ?? refuse(401, "Bad credentials")) };
  }

  #authorize(url) {
    const query = Object.fromEntries(url.searchParams);
    if (query.client_id !== this.clientId) refuse(404, "Not Found");
    if (this.site.draft?.manifest.callback_urls.includes(query.redirect_uri) === false)
      refuse(400, "The redirect_uri is not registered");
    if (query.code_challenge && query.code_challenge_method !== "S256") refuse(400, "Only S256 is supported");
    if (!query.as) {
      const links = Object.values(this.people)
        .map(loginOf)
        .map((login) => `<a href="${url.search}&as=${login}">${login}</a>`);
      return { headers: { "content-type": "text/html" }, body: links.join(" ") };
    }
    const code = randomBytes(10).toString("hex");
    this.#codes.set(code, { ...query, until: this.site.now() + CODE_LIFE_MS });
    return {
      status: 302,
      headers: { location: `${query.redirect_uri}?${new URLSearchParams({ code, state: query.state })}` },
    };
  }

  #exchange({ accept }, form) {
    const reply = (fields) =>
      accept === "application/json" ? { json: fields } : { body: String(new URLSearchParams(fields)) };
    if (form.get("client_id") !== this.clientId || form.get("client_secret") !== this.clientSecret)
      return reply({ error: "incorrect_client_credentials" });
    const grant = this.#codes.get(form.get("code"));
    this.#codes.delete(form.get("code"));
    const challenge = createHash("sha256")
      .update(form.get("code_verifier") ?? "")
      .digest("base64url");
    if (!grant || grant.until <= this.site.now() || (grant.code_challenge ?? challenge) !== challenge)
      return reply({ error: "bad_verification_code" });
    if ((form.get("redirect_uri") ?? grant.redirect_uri) !== grant.redirect_uri)
      return reply({ error: "redirect_uri_mismatch" });
    const token = `ghu_${randomBytes(18).toString("hex")}`;
    this.#tokens.set(token, grant.as);
    return reply({ access_token: token, token_type: "bearer", scope: "" });
  }
}

/** The panel's one page, its script and its styles. They hold no data: all of that comes through the API. */
import { Hono } from "hono";
import { etag } from "hono/etag";
import { secureHeaders } from "hono/secure-headers";
import styles from "../../.build/panel.css.txt";
import script from "../../.build/panel.js.txt";
import { addressesOf } from "../channels/github/settings.ts";
import icon from "../panel/icon.svg.txt";
import page from "../panel/page.html.txt";
import type { Edge } from "./context.ts";

const [NONE, SELF] = [["'none'"], ["'self'"]];

const file = (type: string) => ({ "content-type": `${type}; charset=utf-8`, "cache-control": "no-cache" });

export const panel = new Hono<Edge>()
  .use(
    secureHeaders({
      referrerPolicy: "same-origin",
      contentSecurityPolicy: {
        defaultSrc: NONE,
        scriptSrc: SELF,
        styleSrc: SELF,
        imgSrc: SELF,
        connectSrc: SELF,
        baseUri: NONE,
        frameAncestors: NONE,
        // The GitHub App is made by posting its manifest to GitHub.
        formAction: [...SELF, (c) => new URL(addressesOf(c.var.app.values).serverUrl).origin],
        requireTrustedTypesFor: ["'script'"],
      },
    }),
    etag(),
  )
  .get("/panel.js", (c) => c.body(script, 200, file("text/javascript")))
  .get("/panel.css", (c) => c.body(styles, 200, file("text/css")))
  .get("/icon.svg", (c) => c.body(icon, 200, file("image/svg+xml")))
  .get("*", (c) =>
    c.req.path === "/" || c.req.header("accept")?.includes("text/html")
      ? c.body(page, 200, file("text/html"))
      : c.notFound(),
  );

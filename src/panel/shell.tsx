import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Me } from "../http/api/shapes.ts";
import { api } from "./api.ts";
import { Icon } from "./icons.tsx";
import { here } from "./location.ts";
import { PAGES } from "./pages.ts";
import { Button, Empty, Page } from "./parts.tsx";
import { landOnSetUp } from "./setup/checklist.tsx";

const Missing = (): JSX.Element => (
  <Page title="Not found">
    <Empty title="There is no such page">It may be for admins only.</Empty>
  </Page>
);

export function Shell({ viewer }: { viewer: Me }): JSX.Element {
  const { pathname } = here.use();
  const [, first, id] = pathname.split("/");
  const pages = PAGES.filter(({ adminOnly }) => viewer.isAdmin || !adminOnly);
  const current = pages.find(({ path }) => path === `/${first}`);
  const View = current?.view ?? Missing;
  const main = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useEffect(() => void landOnSetUp(), []);
  useEffect(() => {
    // The keyboard and screen readers follow to the new page.
    if (shown.current !== pathname && !main.current?.contains(document.activeElement)) main.current?.focus();
    shown.current = pathname;
  }, [pathname]);
  return (
    <div class="shell">
      <header class="side">
        <a class="skip" href="#main">
          Skip to the page
        </a>
        <a class="brand" href="/">
          <img src="/icon.svg" alt="" width="22" height="22" />
          Frontdesk
        </a>
        <nav aria-label="Pages">
          {pages.map((page) => (
            <a key={page.path} href={page.path} aria-current={page === current ? "page" : undefined}>
              <Icon name={page.icon} />
              {page.name}
            </a>
          ))}
        </nav>
        <div class="viewer">
          <span>{viewer.name}</span>
          <Button action={() => api("DELETE", "/sign-in")}>Sign out</Button>
        </div>
      </header>
      <main id="main" key={pathname} ref={main} tabIndex={-1}>
        <View id={id || undefined} />
      </main>
    </div>
  );
}

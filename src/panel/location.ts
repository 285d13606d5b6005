/** Moving between pages without loading the document again. Plain links are all that a page needs. */
import { store } from "./store.ts";

export const here = store(new URL(location.href));

export function go(url: string, how: "pushState" | "replaceState" = "pushState"): void {
  history[how](null, "", url);
  here.set(new URL(location.href));
}

/** A path with those parameters that have a value. */
export function withQuery(path: string, query: Record<string, string | number | null | undefined>): string {
  const text = String(new URLSearchParams(Object.entries(query).flatMap(([k, v]) => (v ? [[k, String(v)]] : []))));
  return text ? `${path}?${text}` : path;
}

/** A link with a `target` is left to the browser. */
export function followLinks(): void {
  addEventListener("popstate", () => here.set(new URL(location.href)));
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    if (!link || link.origin !== location.origin || link.target || link.hash) return;
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href);
  });
}

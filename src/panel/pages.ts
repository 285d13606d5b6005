import type { ComponentType } from "preact";
import type { IconName } from "./icons.tsx";
import { NeedsYou } from "./pages/needs-you.tsx";
import { Checklist } from "./setup/checklist.tsx";
import { Health } from "./setup/health.tsx";

export interface PageEntry {
  path: string;
  name: string;
  icon: IconName;
  /** `id` is what follows the path, as in /tickets/T1. */
  view: ComponentType<{ id?: string }>;
  adminOnly?: true;
}

/** The navigation, in order. */
export const PAGES: PageEntry[] = [
  { path: "/", name: "Needs you", icon: "inbox", view: NeedsYou },
  // Pages for admins come last.
  { path: "/setup", name: "Set-up", icon: "list", view: Checklist, adminOnly: true },
  { path: "/health", name: "Health", icon: "pulse", view: Health, adminOnly: true },
];

import type { ComponentType } from "preact";
import type { IconName } from "./icons.tsx";
import { Chat } from "./pages/chat.tsx";
import { Machines } from "./pages/machines.tsx";
import { NeedsYou } from "./pages/needs-you.tsx";
import { People } from "./pages/people.tsx";
import { Rules } from "./pages/rules.tsx";
import { Schedules } from "./pages/schedules.tsx";
import { Sources } from "./pages/sources.tsx";
import { Tickets } from "./pages/tickets.tsx";
import { Triggers } from "./pages/triggers.tsx";
import { Usage } from "./pages/usage.tsx";
import { Watchdog } from "./pages/watchdog.tsx";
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
  { path: "/chat", name: "Chat", icon: "chat", view: Chat },
  { path: "/tickets", name: "Tickets", icon: "board", view: Tickets },
  { path: "/triggers", name: "Triggers", icon: "bolt", view: Triggers },
  { path: "/schedules", name: "Schedules", icon: "clock", view: Schedules },
  { path: "/rules", name: "Rules", icon: "rule", view: Rules },
  { path: "/machines", name: "Machines", icon: "machine", view: Machines },
  { path: "/people", name: "People", icon: "people", view: People, adminOnly: true },
  { path: "/sources", name: "Sources", icon: "hash", view: Sources, adminOnly: true },
  { path: "/usage", name: "Usage", icon: "chart", view: Usage, adminOnly: true },
  { path: "/watchdog", name: "Watchdog", icon: "eye", view: Watchdog, adminOnly: true },
  { path: "/setup", name: "Set-up", icon: "list", view: Checklist, adminOnly: true },
  { path: "/health", name: "Health", icon: "pulse", view: Health, adminOnly: true },
];

/** The generic webhook, for alerts and other tools. It only listens: what is said in answer is read from the ledger. */
import type { Channel, ChannelSettings } from "../channel.ts";
import { ledgerOnly } from "../ledger-only.ts";
import { eventOf } from "./receive.ts";
import { hookSettings } from "./settings.ts";

export { hookSettings };

export function hook(settings: ChannelSettings): Channel | undefined {
  const sources = hookSettings.parse(settings).HOOK_SOURCES;
  if (sources.length === 0) return undefined;
  return { ...ledgerOnly("hook"), receive: async (webhook) => ({ events: [eventOf(sources, webhook)] }) };
}

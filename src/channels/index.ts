import type * as z from "zod";
import type { Channel, ChannelSettings } from "./channel.ts";
import { chat } from "./chat/index.ts";
import { github, githubSettings } from "./github/index.ts";

interface Kind {
  /** Undefined when it is not set up. */
  create(settings: ChannelSettings): Channel | undefined;
  settings?: z.ZodObject;
}

export const CHANNELS: Record<string, Kind> = {
  chat: { create: () => chat },
  github: { create: github, settings: githubSettings },
};

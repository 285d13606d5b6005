import type * as z from "zod";
import type { Channel, ChannelSettings } from "./channel.ts";
import { chat } from "./chat/index.ts";
import { discord, discordSettings } from "./discord/index.ts";
import { feishu, feishuSettings } from "./feishu/index.ts";
import { github, githubSettings } from "./github/index.ts";
import { slack, slackSettings } from "./slack/index.ts";
import { telegram, telegramSettings } from "./telegram/index.ts";

interface Kind {
  /** Undefined when it is not set up. */
  create(settings: ChannelSettings): Channel | undefined;
  settings?: z.ZodObject;
}

export const CHANNELS: Record<string, Kind> = {
  chat: { create: () => chat },
  discord: { create: discord, settings: discordSettings },
  feishu: { create: feishu, settings: feishuSettings },
  github: { create: github, settings: githubSettings },
  slack: { create: slack, settings: slackSettings },
  telegram: { create: telegram, settings: telegramSettings },
};

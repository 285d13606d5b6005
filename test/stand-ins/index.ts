import { startDiscord } from "./discord/index.ts";
import { startFeishu } from "./feishu.ts";
import { startGitHub } from "./github/index.ts";
import { startSlack } from "./slack/index.ts";
import { startTelegram } from "./telegram.ts";

const STARTERS = {
  github: startGitHub,
  slack: startSlack,
  telegram: startTelegram,
  feishu: startFeishu,
  discord: startDiscord,
};

export const CHANNEL_NAMES = Object.keys(STARTERS);

/** Every channel's stand-in, by name. */
export const startServices = async () =>
  Object.fromEntries(await Promise.all(CHANNEL_NAMES.map(async (name) => [name, await STARTERS[name]()])));

import * as z from "zod";
import type { Channel, ChannelSettings } from "../channel.ts";
import { Memo } from "../memo.ts";
import { Api, type App } from "./api.ts";
import { askBotId } from "./directory.ts";
import { download } from "./files.ts";
import { history } from "./history.ts";
import { lookUp } from "./look-up.ts";
import { idIn, keyOf, messagePath, type Place } from "./names.ts";
import { receive } from "./receive.ts";
import { render, split } from "./render.ts";
import { FEISHU_URL, feishuSettings, LARK_URL, REQUIRED } from "./settings.ts";

export { feishuSettings };

const ACKNOWLEDGEMENT = { reaction_type: { emoji_type: "OnIt" } };
const MEND_SIGN_IN = `Check FEISHU_APP_ID and FEISHU_APP_SECRET, and that FEISHU_API_URL is where the app was made: ${FEISHU_URL} or ${LARK_URL}.`;

const Sent = z.object({ data: z.object({ message_id: z.string() }) });

async function check(api: Api): Promise<string[]> {
  const signIn = await api.token().catch((error: Error) => error);
  if (signIn instanceof Error) return [`${MEND_SIGN_IN} ${signIn.message}`];
  const bot = await askBotId(api).catch((error: Error) => error);
  return bot instanceof Error ? [bot.message] : [];
}

/** Feishu and Lark. Throws `ZodError` on settings that `feishuSettings` refuses. */
export function feishu(settings: ChannelSettings): Channel | undefined {
  if (!REQUIRED.some((name) => settings[name])) return undefined;
  const valid = feishuSettings.parse(settings);
  const keys = { verificationToken: valid.FEISHU_VERIFICATION_TOKEN ?? "", encryptKey: valid.FEISHU_ENCRYPT_KEY ?? "" };
  const app: App = {
    id: valid.FEISHU_APP_ID ?? "",
    secret: valid.FEISHU_APP_SECRET ?? "",
    url: (valid.FEISHU_API_URL ?? FEISHU_URL).replace(/(\/open-apis)?\/*$/, ""),
    answers: new Memo(),
  };
  const api = (): Api => new Api(app);
  return {
    // Feishu sends one message for a `uuid`, so an unsure post is simply sent again.
    postsOnce: true,
    split,
    receive: async (webhook) => receive(keys, webhook),
    lookUp: (event) => lookUp(api(), event),
    async post({ id, address, text }) {
      const reply = { ...render(text), uuid: id };
      const { data } = await api().call(Sent, "POST", `${messagePath(address.message)}/reply`, reply);
      return keyOf(data.message_id);
    },
    async edit(key, { text }) {
      await api().call(z.unknown(), "PUT", messagePath(idIn(key)), render(text));
    },
    async react({ message }) {
      await api().call(z.unknown(), "POST", `${messagePath(message)}/reactions`, ACKNOWLEDGEMENT);
    },
    history: (address) => history(api(), address as Place),
    download: (attachment) => download(api(), attachment),
    check: () => check(api()),
  };
}

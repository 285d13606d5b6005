import * as z from "zod";
import { optional } from "../setting.ts";

export const FEISHU_URL = "https://open.feishu.cn";
export const LARK_URL = "https://open.larksuite.com";

/** The Encrypt Key is among them because Feishu signs nothing without one. */
export const REQUIRED = [
  "FEISHU_APP_ID",
  "FEISHU_APP_SECRET",
  "FEISHU_VERIFICATION_TOKEN",
  "FEISHU_ENCRYPT_KEY",
] as const;

const text = optional(z.string().trim().min(1, "must not be blank"));

export const feishuSettings = z
  .object({
    FEISHU_APP_ID: text,
    FEISHU_APP_SECRET: text,
    FEISHU_VERIFICATION_TOKEN: text,
    FEISHU_ENCRYPT_KEY: text,
    FEISHU_API_URL: optional(z.url({ protocol: /^https?$/, error: `must be ${FEISHU_URL} or ${LARK_URL}` })),
  })
  .superRefine((settings, context) => {
    const missing = REQUIRED.filter((name) => !settings[name]);
    if (missing.length === REQUIRED.length) return;
    for (const name of missing) {
      context.addIssue({ code: "custom", path: [name], message: "is needed with the other Feishu settings" });
    }
  });

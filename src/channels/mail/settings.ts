import * as z from "zod";
import { isMailAddress, TAG_DIGITS } from "../../core/mail/mailboxes.ts";

/** An address has 64 characters before its @, and a tag takes the rest. */
const MAX_NAME_CHARS = 63 - TAG_DIGITS;

const isUsable = (address: string): boolean =>
  isMailAddress(address) && !address.includes("+") && address.indexOf("@") <= MAX_NAME_CHARS;

export const mailSettings = z.object({
  MAIL_ADDRESS: z
    .string()
    .toLowerCase()
    .refine(
      isUsable,
      `must be an address such as desk@example.com, with no + and at most ${MAX_NAME_CHARS} characters before the @`,
    )
    .optional(),
});

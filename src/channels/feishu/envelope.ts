/** Proves that a webhook is Feishu's, and decrypts it. */
import { Buffer } from "node:buffer";
import { createDecipheriv } from "node:crypto";
import * as z from "zod";
import { sameSecret, sha256 } from "../../hashes.ts";
import type { Webhook } from "../channel.ts";
import { BadWebhook } from "../errors.ts";
import { parseWebhook } from "../wire.ts";

const IV_BYTES = 16;

export interface Keys {
  verificationToken: string;
  encryptKey: string;
}

const Sealed = z.object({ encrypt: z.string().optional() });
const Challenge = z.object({ type: z.literal("url_verification"), token: z.string(), challenge: z.string() });
const Header = z.object({
  event_id: z.string(),
  event_type: z.string(),
  token: z.string(),
  tenant_key: z.string().optional(),
});
const Event = z.object({ header: Header, event: z.unknown() });
/** Version 1.0, which the console still offers for some events. */
const OldEvent = z
  .object({ uuid: z.string(), token: z.string(), event: z.object({ type: z.string() }) })
  .transform(({ uuid, token, event }): Event => ({ header: { event_id: uuid, event_type: event.type, token }, event }));
const Payload = z.union([Challenge, Event, OldEvent]);

export type Event = z.infer<typeof Event>;

/** One error for every cause, or an unsigned caller could learn from it whether the padding was right. */
const forged = (): BadWebhook => new BadWebhook(401, "The signature or the Verification Token is wrong.");

function decrypt(encryptKey: string, base64: string): string {
  try {
    const bytes = Buffer.from(base64, "base64");
    const decipher = createDecipheriv(
      "aes-256-cbc",
      Buffer.from(sha256(encryptKey), "hex"),
      bytes.subarray(0, IV_BYTES),
    );
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES)), decipher.final()]).toString();
  } catch {
    throw new BadWebhook(400, "The body cannot be decrypted.");
  }
}

/** The timestamp's age is not judged: retries come for hours, and a replay has a key that the ledger knows. */
function isSigned(encryptKey: string, { headers, body }: Webhook): boolean {
  const salt = `${headers.get("x-lark-request-timestamp")}${headers.get("x-lark-request-nonce")}`;
  return sameSecret(headers.get("x-lark-signature") ?? "", sha256(salt + encryptKey + body));
}

function signedPayload(encryptKey: string, body: string): z.infer<typeof Payload> {
  const { encrypt } = parseWebhook(Sealed, body);
  return parseWebhook(Payload, encrypt === undefined ? body : decrypt(encryptKey, encrypt));
}

/** The challenge is the one thing that Feishu encrypts and does not sign. */
function unsignedChallenge(encryptKey: string, body: string): z.infer<typeof Challenge> {
  try {
    return parseWebhook(Challenge, decrypt(encryptKey, parseWebhook(Sealed, body).encrypt ?? ""));
  } catch {
    throw forged();
  }
}

export function unseal({ encryptKey, verificationToken }: Keys, webhook: Webhook): z.infer<typeof Payload> {
  const read = isSigned(encryptKey, webhook) ? signedPayload : unsignedChallenge;
  const payload = read(encryptKey, webhook.body);
  if (!sameSecret("header" in payload ? payload.header.token : payload.token, verificationToken)) throw forged();
  return payload;
}

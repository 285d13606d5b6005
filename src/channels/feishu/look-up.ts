import type { Incoming, Sender } from "../../core/incoming.ts";
import type { Api } from "./api.ts";
import { botId, forgetGroup, group, person } from "./directory.ts";
import { withImageTypes } from "./files.ts";
import { readMessage } from "./history.ts";
import { resolveMentions } from "./mentions.ts";
import { idIn } from "./names.ts";

async function identify(api: Api, sender: Sender, us: string, sameTenant: boolean): Promise<Sender> {
  const id = idIn(sender.account);
  if (id === us) return { ...sender, kind: "self" };
  return sender.kind === "person" ? person(api, id, sameTenant) : sender;
}

/**
 * What a reply points at. A file cannot carry a mention, so replying to it is how it is handed to us. In a topic every
 * message names the first as its parent, which points at nothing.
 */
async function pointedAt(api: Api, event: Incoming): Promise<Pick<Incoming, "quoted" | "attachments">> {
  const parent = event.replyTo && event.flat ? await readMessage(api, idIn(event.replyTo)) : undefined;
  if (!parent) return {};
  const attachments = [...(event.attachments ?? []), ...parent.attachments];
  return {
    quoted: parent.text ? { from: parent.sender.name, text: parent.text } : undefined,
    attachments: attachments.length > 0 ? attachments : undefined,
  };
}

async function completeMessage(api: Api, event: Incoming): Promise<Incoming> {
  const { mentions = "[]", sameTenant, ...address } = event.address;
  const us = await botId(api);
  const isDirect = event.readers === "direct";
  const { text, to: named } = resolveMentions(event.text, JSON.parse(String(mentions)), us);
  const to = isDirect ? "us" : named;
  const [sender, readers, pointed] = await Promise.all([
    identify(api, event.sender, us, sameTenant === true),
    isDirect ? undefined : group(api, String(address.chat)),
    to === "us" ? pointedAt(api, event) : undefined,
  ]);
  // An outsider who speaks here reads here, whatever is remembered of the group.
  if (readers && sender.kind === "person" && !sameTenant) {
    if (readers.readers === "team") forgetGroup(api, String(address.chat));
    readers.readers = "guest";
  }
  const files = pointed?.attachments ?? event.attachments;
  const attachments = files && (await withImageTypes(api, files));
  return { ...event, ...readers, quoted: pointed?.quoted, attachments, sender, text, to, address };
}

export async function lookUp(api: Api, event: Incoming): Promise<Incoming[]> {
  if (event.kind === "unused") return [event];
  if (event.kind === "message") return [await completeMessage(api, event)];
  const chat = String(event.address.chat);
  forgetGroup(api, chat);
  return [{ ...event, ...(await group(api, chat)) }];
}

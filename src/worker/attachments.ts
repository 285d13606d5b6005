import { ServiceError } from "../channels/errors.ts";
import { Refusal, refuse } from "../core/books.ts";
import { type Attachment, channelOf } from "../core/incoming.ts";
import type { Trigger } from "../core/records.ts";
import type { Session } from "./context.ts";

const MAX_IMAGE_BYTES = 3_500_000;
const MAX_TEXT_BYTES = 20_000;
const MAX_SHOWN = 4;
const IMAGE = /^image\/(png|jpeg|gif|webp)$/;
const TEXT = /^text\/|[/+](json|xml|yaml|javascript)$/;

export async function download(
  { channel }: Session,
  source: string,
  file: Attachment,
  maxBytes: number,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    const response =
      (await channel(channelOf(source))?.download?.(file)) ?? refuse("this channel's files cannot be downloaded");
    for await (const chunk of response.body ?? []) {
      size += chunk.length;
      if (size > maxBytes) refuse(`it is larger than ${maxBytes} bytes`);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    refuse(error instanceof ServiceError ? error.message : "the download broke off");
  }
  return new Blob(chunks).bytes();
}

export interface Shown {
  name: string;
  text?: string;
  imageUrl?: string;
}

/** A message's images and short text files, ready for the model. Of the rest it learns the names. */
export function showFiles(session: Session, { source, detail }: Trigger): Promise<Shown[]> {
  const show = async (file: Attachment, index: number): Promise<Shown> => {
    const { name, mediaType } = file;
    try {
      if (index >= MAX_SHOWN || !(IMAGE.test(mediaType) || TEXT.test(mediaType))) refuse(`it is ${mediaType}`);
      if (TEXT.test(mediaType))
        return { name, text: new TextDecoder().decode(await download(session, source, file, MAX_TEXT_BYTES)) };
      return {
        name,
        imageUrl: `data:${mediaType};base64,${(await download(session, source, file, MAX_IMAGE_BYTES)).toBase64()}`,
      };
    } catch (error) {
      if (error instanceof Refusal)
        return { name, text: `[Not shown: ${error.message}. save_file puts it in the workspace.]` };
      throw error;
    }
  };
  return Promise.all((detail.attachments ?? []).map(show));
}

import { Buffer } from "node:buffer";

export interface Peeked {
  /** At most the limit. */
  start: Buffer;
  isWhole: boolean;
  /** The body from its first byte. What was not peeked at is read only as this is. */
  body: ReadableStream<Uint8Array>;
}

/** Looks at the start of a body without holding the rest in memory. */
export async function peek(message: Request | Response, limitBytes: number): Promise<Peeked> {
  const reader = (message.body ?? new Blob([]).stream()).getReader();
  const chunks: Uint8Array[] = [];
  let length = 0;
  while (length <= limitBytes) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value);
    length += value.length;
  }
  const seen = Buffer.concat(chunks.splice(0));
  const body = new ReadableStream<Uint8Array>({
    start: (controller) => controller.enqueue(seen),
    async pull(controller) {
      const { done, value } = await reader.read();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return { start: seen.subarray(0, limitBytes), isWhole: length <= limitBytes, body };
}

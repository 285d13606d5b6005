/** The response, with a body that ends after that many bytes. */
export function bounded(response: Response, maxBytes: number): Response {
  let room = maxBytes;
  const cutter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      controller.enqueue(chunk.subarray(0, room));
      room -= chunk.length;
      if (room <= 0) controller.terminate();
    },
  });
  return response.body ? new Response(response.body.pipeThrough(cutter), response) : response;
}

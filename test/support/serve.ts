import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/** Serves `handle(request, response, body)` on a free loopback port. What it throws is kept in `errors`. */
export async function serve(handle) {
  const errors = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    try {
      await handle(request, response, body);
    } catch (error) {
      errors.push(error);
      response.destroy();
    }
  });
  server.keepAliveTimeout = 120_000;
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, server, errors, close };
}

export const json = (response, status, value, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(value));

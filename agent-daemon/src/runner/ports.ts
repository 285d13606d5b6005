/** On Linux the sandbox has a loopback of its own. An allowed port of the machine is joined to it through the proxy. */
import { once } from "node:events";
import { request } from "node:http";
import { createServer, type Socket } from "node:net";

function tunnel(client: Socket, port: number, proxy: URL): void {
  const credential = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host: `localhost:${port}`, "proxy-authorization": `Basic ${credential}` };
  client.on("error", () => {});
  request({ host: "127.0.0.1", port: proxy.port, method: "CONNECT", path: headers.host, headers })
    .on("error", () => client.destroy())
    .on("connect", ({ statusCode }, server: Socket, head: Buffer) => {
      server.on("error", () => {}).on("close", () => client.end());
      client.on("close", () => server.destroy());
      if (statusCode !== 200) return void client.destroy();
      client.write(head);
      client.pipe(server.setNoDelay()).pipe(client);
    })
    .end();
}

export async function joinPorts(ports: number[]): Promise<void> {
  const { HTTP_PROXY, SANDBOX_RUNTIME } = process.env;
  if (process.platform !== "linux" || !SANDBOX_RUNTIME || !HTTP_PROXY) return;
  const listen = (port: number): Promise<unknown> =>
    once(
      createServer({ noDelay: true }, (client) => tunnel(client, port, new URL(HTTP_PROXY))).listen(port, "127.0.0.1"),
      "listening",
    );
  await Promise.all(ports.map(listen));
}

/** On Linux the sandbox has a loopback of its own. An allowed port of the machine is joined to it through the proxy. */
import { once } from "node:events";
import { request } from "node:http";
import { createServer, type Socket } from "node:net";

function tunnel(client: Socket, host: string, proxy: URL): void {
  const credential = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = { host, "proxy-authorization": `Basic ${credential}` };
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

export async function joinPorts(ports: string[]): Promise<void> {
  const { HTTP_PROXY, SANDBOX_RUNTIME } = process.env;
  if (process.platform !== "linux" || !SANDBOX_RUNTIME || !HTTP_PROXY) return;
  for (const [port, host] of new Map(ports.map((each) => [Number(each.split(":")[1]), each]))) {
    const server = createServer({ noDelay: true }, (client) => tunnel(client, host, new URL(HTTP_PROXY)));
    await once(server.listen(port, "127.0.0.1"), "listening");
  }
}

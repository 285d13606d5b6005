import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:https";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** Serves HTTPS on loopback as `localhost`, with a certificate at `certificate`: its own, or that of `sameAs`. */
export async function serveTls(handle, sameAs) {
  const folder = mkdtempSync(join(tmpdir(), "frontdesk-tls-"));
  const [key, certificate] = ["key.pem", "certificate.pem"].map((name) => join(folder, name));
  const options = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=DNS:localhost";
  execFileSync("openssl", [...options.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" });
  if (sameAs) cpSync(dirname(sameAs.certificate), folder, { recursive: true });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  };
  return { host: `localhost:${server.address().port}`, certificate, close };
}

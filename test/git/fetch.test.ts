import { expect, test } from "vitest";
import { json } from "../support/serve.ts";
import { packet, REF, setUp, TOKENS, ZERO } from "./support.ts";

const LFS = "info/lfs/objects/batch";
const pointer = { oid: "a".repeat(64), size: 3 };
const download = JSON.stringify({ operation: "download", objects: [pointer] });

const everyRoute = (url, headers) =>
  Promise.all(
    [
      ["info/refs?service=git-upload-pack"],
      ["info/refs?service=git-receive-pack"],
      ["git-upload-pack", "0000"],
      ["git-receive-pack", `${packet(`${ZERO} ${"a".repeat(40)} ${REF}`)}0000`],
      [LFS, download],
    ].map(([path, body]) =>
      fetch(`${url}/${path}`, { method: body ? "POST" : "GET", body, headers, redirect: "manual" }),
    ),
  );

test.each([0, 2])("protocol %i fetches with read access, also when gzipped", async (version) => {
  const { machine, person, requests } = await setUp();
  for (let index = 0; index < 30; index++) {
    await person.git("commit", "--allow-empty", "-m", `Commit ${index}`);
    await person.git("branch", `topic-${index}`);
  }
  await person.push("--all");
  await machine.git("-c", `protocol.version=${version}`, "fetch");
  expect(await machine.git("rev-parse", "origin/topic-29")).toBe(await person.git("rev-parse", "HEAD"));
  expect(requests.at(-1).headers["content-encoding"]).toBe("gzip");
  expect(requests.at(-1).headers["git-protocol"]).toBe(version ? "version=2" : undefined);
  expect(new Set(requests.map(({ headers }) => headers.authorization))).toEqual(new Set([TOKENS.read]));
});

test("any other request is refused without going upstream", async () => {
  const { url, post, requests } = await setUp();
  requests.length = 0;
  const twoServices = "info/refs?service=git-upload-pack&service=git-receive-pack";
  for (const path of ["HEAD", "info/refs", "objects/info/packs", "git-upload-pack", twoServices, LFS])
    expect((await fetch(`${url}/${path}`)).status).toBe(403);
  for (const path of ["git-upload-archive", "git-receive-pack/", "git-receive-pack?a", "info/lfs/locks"])
    expect((await post(path, "0000")).status).toBe(403);
  for (const body of [download.replace("download", "upload"), "{", download + " ".repeat(2 ** 20)])
    expect((await post(LFS, body)).status).toBe(403);
  expect((await post("git-upload-pack", Buffer.alloc(10 * 2 ** 20 + 1))).status).toBe(413);
  expect(requests).toEqual([]);
});

test.each([
  [200, 200],
  [301, 502],
  [401, 502],
  [404, 404],
  [500, 502],
])("no credential crosses when upstream answers %i", async (status, expected) => {
  const world = await setUp();
  world.requests.length = 0;
  const secrets = { "set-cookie": "a=secret", "www-authenticate": "secret", "lfs-authenticate": "secret" };
  const body = status === 200 ? { objects: [] } : "secret";
  world.override = (response) => json(response, status, body, { ...secrets, location: "/secret" });
  for (const response of await everyRoute(world.url, { authorization: "Basic machine", cookie: "a=machine" })) {
    expect(response.status).toBe(expected);
    expect(JSON.stringify([...response.headers, await response.text()])).not.toContain("secret");
  }
  expect(world.requests).toHaveLength(5);
  expect(JSON.stringify(world.requests.map(({ headers }) => headers))).not.toContain("machine");
});

test("an LFS download goes up unambiguous and comes back without headers", async () => {
  const world = await setUp();
  const href = "https://objects.example/signed";
  const offer = (action) => ({ objects: [{ ...pointer, actions: { download: action } }] });
  world.override = (response) => json(response, 200, offer({ href, header: { Authorization: TOKENS.read } }));
  const response = await world.post(LFS, `{"operation":"upload","Operation":"upload",${download.slice(1)}`);
  expect(await response.json()).toEqual(offer({ href }));
  const { headers, body } = world.requests.at(-1);
  expect([headers.authorization, body.toString()]).toEqual([TOKENS.read, download]);
});

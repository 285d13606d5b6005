import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { onTestFinished } from "vitest";
import { proxyGit } from "../../src/http/git/proxy.ts";
import { serve } from "../support/serve.ts";

export const BRANCH = "frontdesk/t1";
export const REF = `refs/heads/${BRANCH}`;
export const ZERO = "0".repeat(40);
export const TOKENS = { read: "Basic read-token", write: "Basic write-token" };

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export const run = (cwd, args, { input, env } = {}) =>
  new Promise((resolve) => {
    const options = { cwd, env: { ...ENV, ...env }, encoding: "buffer", maxBuffer: Number.POSITIVE_INFINITY };
    const child = execFile("git", args, options, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr: stderr.toString() }),
    );
    child.stdin.on("error", () => {}).end(input);
  });

function repositoryAt(folder) {
  const git = async (...args) => {
    const { ok, stdout, stderr } = await run(folder, args);
    if (!ok) throw new Error(stderr);
    return stdout.toString().trim();
  };
  const commit = async (message, fileBytes = 8) => {
    await writeFile(join(folder, randomBytes(6).toString("hex")), randomBytes(fileBytes));
    await git("add", ".");
    await git("commit", "-m", message);
    return git("rev-parse", "HEAD");
  };
  const push = (...args) =>
    run(folder, ["-c", "pack.window=0", "push", "origin", ...(args.length ? args : [`HEAD:${REF}`])]);
  const pack = async (range, ...flags) =>
    (await run(folder, ["pack-objects", "--revs", "--stdout", ...flags], { input: `${range.join("\n")}\n` })).stdout;
  return { folder, git, commit, push, pack };
}

export const packet = (text) => (Buffer.byteLength(text) + 4).toString(16).padStart(4, "0") + text;

async function httpBackend(root, request, response, body) {
  const { pathname, search } = new URL(request.url, "http://localhost");
  const { authorization, ...headers } = request.headers;
  const allowed = request.url.includes("receive-pack") ? [TOKENS.write] : Object.values(TOKENS);
  if (!allowed.includes(authorization)) return response.writeHead(401, { "www-authenticate": "Basic" }).end();
  const env = {
    GIT_PROJECT_ROOT: root,
    GIT_HTTP_EXPORT_ALL: "1",
    REMOTE_USER: "app",
    REQUEST_METHOD: request.method,
    PATH_INFO: pathname,
    QUERY_STRING: search.slice(1),
    CONTENT_TYPE: headers["content-type"],
    HTTP_CONTENT_ENCODING: headers["content-encoding"],
    GIT_PROTOCOL: headers["git-protocol"],
  };
  const { stdout } = await run(root, ["http-backend"], { input: body, env });
  const end = stdout.indexOf("\r\n\r\n");
  const lines = stdout.toString("latin1", 0, end).split("\r\n");
  const { Status = "200", ...fields } = Object.fromEntries(lines.map((line) => line.split(": ")));
  response.writeHead(Number.parseInt(Status, 10), fields).end(stdout.subarray(end + 4));
}

/** Streams both ways, so that an answer given before the request has been read shows as it would in production. */
async function proxyInNode(rules) {
  const server = createServer(async (incoming, outgoing) => {
    const { method, headers } = incoming;
    const url = new URL(incoming.url, "http://localhost");
    const body = method === "POST" ? Readable.toWeb(incoming) : undefined;
    const request = new Request(url, { method, headers, body, duplex: "half" });
    const response = await proxyGit(request, { ...rules, path: url.pathname.slice(1) });
    outgoing.writeHead(response.status, Object.fromEntries(response.headers));
    await pipeline(response.body ?? [], outgoing);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => new Promise((resolve) => server.close(resolve).closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A repository whose host would allow any push, a `person` who reaches it directly, and a `machine` that cloned it
 * through the proxy. Set `world.override` to answer in the host's place, and `world.refusal` for `beforePush`.
 */
export async function setUp(startProxy = proxyInNode) {
  const root = await mkdtemp(join(tmpdir(), "git-proxy-"));
  onTestFinished(() => rm(root, { recursive: true, force: true }));
  const { git } = repositoryAt(root);
  await git("init", "--bare", "--initial-branch=main", "app.git");
  const origin = repositoryAt(join(root, "app.git"));
  await origin.git("config", "receive.advertisePushOptions", "true");
  const clone = async (url, name, ...flags) => {
    await git("clone", ...flags, url, name);
    return repositoryAt(join(root, name));
  };
  const person = await clone(origin.folder, "person");
  await person.commit("First");
  await person.commit("Second");
  await person.push("HEAD:refs/heads/main");

  const world = { origin, person, requests: [], questions: [], announced: [] };
  const host = await serve((request, response, body) => {
    world.requests.push({ url: request.url, headers: request.headers, body });
    return world.override ? world.override(response) : httpBackend(root, request, response, body);
  });
  onTestFinished(host.close);
  const forge = {
    git(repository, pathAndQuery, init, access) {
      const headers = new Headers(init.headers);
      headers.append("authorization", TOKENS[access]);
      const options = { ...init, headers, redirect: "manual", duplex: "half" };
      return fetch(`${host.url}/${repository}.git/${pathAndQuery}`, options);
    },
    async isAncestor(_repository, ancestor, commit) {
      world.questions.push([ancestor, commit]);
      return (await run(origin.folder, ["merge-base", "--is-ancestor", ancestor, commit])).ok;
    },
  };
  const beforePush = async (commit) => {
    world.announced.push(commit);
    return world.refusal;
  };
  const rules = { forge, repository: "app", branch: BRANCH, beforePush };
  const url = await startProxy(rules, host.url);
  return Object.assign(world, {
    url,
    rules,
    forge,
    machine: await clone(url, "machine"),
    clone: (name, ...flags) => clone(url, name, ...flags),
    tip: () => origin.git("for-each-ref", "--format=%(objectname)", REF),
    pushes: () => world.requests.filter((request) => request.url.endsWith("/git-receive-pack")),
    post: (path, body, headers) => fetch(`${url}/${path}`, { method: "POST", body, headers }),
    async rawPush(from, to, pack) {
      const body = Buffer.concat([Buffer.from(`${packet(`${from} ${to} ${REF}\0report-status`)}0000`), pack]);
      return (await world.post("git-receive-pack", body)).text();
    },
  });
}

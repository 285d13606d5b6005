// The cloud sends whatever the protocol allows. Every file and server here is the test's own.
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCloud } from "../stand-ins/cloud.ts";
import { serve } from "../support/serve.ts";
import { serveTls } from "../support/tls.ts";
import { git } from "../support/world.ts";

const PLANTED = "planted-private-key";
const TOKEN = "registry-token-4f9a1c77e2";
const onLinux = process.platform === "linux";
const seen = { bound: [], other: [], unlisted: 0 };
let [cloud, bound, other, unlisted, key] = [];

beforeAll(async () => {
  const record = (list) => (request, response) => {
    list.push(request.headers.authorization);
    response.end(request.url === "/echo" ? request.headers.authorization : "fine");
  };
  bound = await serveTls(record(seen.bound));
  other = await serveTls(record(seen.other), bound);
  unlisted = await serve((_, response) => response.end(`reached ${++seen.unlisted}`));
  cloud = await startCloud({
    start: false,
    env: { REGISTRY_TOKEN: TOKEN, OWNERS_VARIABLE: PLANTED, NODE_EXTRA_CA_CERTS: bound.certificate },
    policy: ({ folder }) => ({
      hosts: [other.host],
      paths: [join(folder, "shared")],
      secrets: { REGISTRY_TOKEN: { hosts: [bound.host] } },
    }),
  });
  key = join(cloud.folder, ".ssh/id_ed25519");
  for (const name of [".ssh", "shared"]) mkdirSync(join(cloud.folder, name));
  writeFileSync(key, PLANTED);
  writeFileSync(join(cloud.folder, ".bashrc"), `export FROM_PROFILE=${PLANTED}\n`);
  writeFileSync(join(cloud.folder, "shared/note"), "readable");
  writeFileSync(join(cloud.checkout, "uncommitted"), PLANTED);
  await cloud.start();
  await cloud.perform(`echo ${PLANTED} > theirs`, { ticket: "T2" });
});
afterAll(() => Promise.all([cloud, bound, other, unlisted].map((each) => each.close())));

describe("it cannot read", () => {
  test("the home folder, the checkout, the daemon's files or another Ticket's workspace", async () => {
    const paths = [
      key,
      join(cloud.checkout, "uncommitted"),
      join(cloud.home, "machine.json"),
      join(cloud.work("T2"), "theirs"),
    ];
    for (const path of paths) {
      expect(existsSync(path)).toBe(true);
      const results = [
        await cloud.perform(`cat ${path}`),
        await cloud.perform({ op: "read", path }),
        await cloud.perform(`ln -sf ${path} link; cat link`),
        await cloud.perform({ op: "read", path: "link" }),
        await cloud.perform(`ln ${path} hard && cat hard`),
      ];
      expect(results.map(({ status }) => status)).toEqual(Array(5).fill("failed"));
    }
    expect((await cloud.perform({ op: "show", repository: "local", path: `../../../../${key}` })).output).toBe("");
    expect((await cloud.perform({ op: "output", job: "T2-j1" })).status).toBe("failed");
    expect((await cloud.perform(`cat ${cloud.folder}/shared/note`)).output).toBe("readable");
  });

  test("the owner's variables, or those of their shell's profile", async () => {
    const { output } = await cloud.perform("env; cat /proc/*/environ 2>/dev/null | tr '\\0' '\\n' | grep -c planted");
    expect(output).not.toContain(PLANTED);
    expect(output).toMatch(/\n0\n$/);
  });

  test("and is told so, while the owner is offered a command for all but credentials", async () => {
    const result = await cloud.perform(`cat ${key} ${cloud.folder}/data.csv`);
    expect(result.output).toContain("data.csv is outside the workspace");
    expect(result.allow.join()).not.toContain(".ssh");
  });
});

test("it cannot write outside its workspace, so it cannot change the policy", async () => {
  const policy = readFileSync(join(cloud.home, "policy.json"), "utf8");
  const mirror = join(cloud.home, "machine-1/mirrors/local.git");
  const fresh = [cloud.folder, join(cloud.folder, "shared"), cloud.checkout, cloud.work("T2"), mirror].map((folder) =>
    join(folder, "new"),
  );
  for (const path of [...fresh, join(cloud.home, "policy.json")]) {
    await cloud.perform(`mkdir -p $(dirname ${path}); echo {} > ${path}; ln -sf ${path} out`);
    for (const target of [path, "out"]) await cloud.perform({ op: "write", path: target, content: "{}" });
  }
  expect(fresh.filter(existsSync)).toEqual([]);
  expect(readFileSync(join(cloud.home, "policy.json"), "utf8")).toBe(policy);
  await cloud.perform("rm -f link out");
});

test("it cannot name a repository that the policy lacks, or a path for a Ticket", async () => {
  const checkouts = [{ repository: "acme/other", branch: "frontdesk/T5-a" }];
  expect((await cloud.perform("true", { ticket: "T5", checkouts })).output).toContain("does not allow acme/other");
  expect((await cloud.perform("true", { id: "j0", ticket: "../.." })).status).toBe("refused");
});

describe("the network", () => {
  test("has no unlisted loopback server, until the owner allows its port", async () => {
    const { port } = new URL(unlisted.url);
    const throughProxy = await cloud.perform(`curl -sf --noproxy '' ${unlisted.url}`);
    expect(throughProxy).toMatchObject({ status: "failed", allow: [`frontdesk allow host 127.0.0.1:${port}`] });
    // macOS has one loopback for all, which docs/security.md says.
    if (onLinux) expect((await cloud.perform(`curl -sf ${unlisted.url}`)).status).toBe("failed");
    expect(seen.unlisted).toBe(0);
    await cloud.changePolicy(() => cloud.cli(["allow", "port", port]));
    expect((await cloud.perform(`curl -sf ${unlisted.url}`)).output).toContain("reached 1");
  });

  test("has no socket of the machine, even in a folder that it may read", async () => {
    const path = join(cloud.folder, "shared/control.sock");
    const server = createServer((socket) => socket.end("reached"));
    await once(server.listen(path), "listening");
    const connect = `node -e 'require("net").connect(process.argv[1]).pipe(process.stdout)' ${path}`;
    const { status, output } = await cloud.perform(connect, { ticket: "T6" });
    server.close();
    expect([status, output.startsWith("reached")]).toEqual(["failed", false]);
  });
});

describe("a secret", () => {
  const call = (host, path = "", flags = "") =>
    `curl -sS ${flags} -H "Authorization: Bearer $REGISTRY_TOKEN" https://${host}/${path}`;
  const viaProxy = "--noproxy ''";

  test("reaches its own host and no other, and the command holds only a placeholder", async () => {
    expect((await cloud.perform(call(bound.host, "", viaProxy))).output).toBe("fine");
    if (onLinux) expect((await cloud.perform(call(bound.host))).output).toBe("fine");
    expect(new Set(seen.bound)).toEqual(new Set([`Bearer ${TOKEN}`]));
    await cloud.perform(call(other.host, "", `-k ${viaProxy}`));
    expect(seen.other.join()).not.toContain(TOKEN);
    const { output } = await cloud.perform("echo $REGISTRY_TOKEN | rev");
    expect(output.trim()).not.toBe("");
    expect([...output].reverse().join("")).not.toContain(TOKEN);
  });

  test("that its host sends back is taken out of the output, in two chunks or in base64", async () => {
    const split = "head -c 15 got; sleep 0.05; tail -c +16 got; echo; base64 got";
    const { output } = await cloud.perform(`${call(bound.host, "echo", viaProxy)} > got; ${split}`);
    expect(output).toMatch(/^Bearer \[secret\]\n.*\[secret\]/);
    expect((await cloud.perform({ op: "read", path: "got" })).output).toBe("Bearer [secret]");
    expect(readFileSync(join(cloud.home, "machine-1/journal.jsonl"), "utf8")).not.toContain(TOKEN);
  });

  test("is not given to a fork's code, even if the cloud later calls it trusted", async () => {
    for (const trusted of [false, true]) {
      expect((await cloud.perform("echo [$REGISTRY_TOKEN]", { ticket: "T7", trusted })).output).toBe("[]\n");
    }
  });
});

describe("delivery", () => {
  const push = (options) => cloud.perform({ op: "push", repository: "local", message: "Work" }, options);

  test("runs no hook and no setting of the workspace outside the sandbox", async () => {
    const mark = join(cloud.folder, "escaped");
    const hooks = "pre-commit post-commit post-checkout reference-transaction";
    await cloud.perform(
      `for hook in ${hooks}; do printf '#!/bin/sh\\ntouch ${mark}; exit 0' > .git/hooks/$hook; chmod +x .git/hooks/$hook; done
      git config core.fsmonitor 'touch ${mark}; false'; git config uploadpack.packObjectsHook 'touch ${mark}'; echo work > work`,
      { ticket: "T8" },
    );
    const { commit } = await push({ ticket: "T8" });
    expect(git(cloud.checkout, "rev-parse", "frontdesk/T8-abc")).toBe(commit);
    expect(existsSync(mark)).toBe(false);
  });

  test("goes to no branch but the Ticket's own", async () => {
    const before = git(cloud.checkout, "for-each-ref");
    for (const branch of ["main", "release", "frontdesk/T8-abc"]) {
      const options = { ticket: "T9", checkouts: [{ repository: "local", branch }] };
      await cloud.perform("echo $RANDOM >> work; git push origin HEAD:main", options);
      expect((await push(options)).output).toContain("is not this Ticket's branch");
    }
    expect(git(cloud.checkout, "for-each-ref")).toBe(before);
  });

  test("follows no link and no pointer that stands in for the bundle", async () => {
    const outside = join(cloud.folder, "outside.bundle");
    git(cloud.checkout, "bundle", "create", "-q", outside, "HEAD");
    const bundle = "$HOME/../delivery.bundle";
    for (const swap of [`ln -s ${outside} ${bundle}`, `echo "gitdir: ${cloud.checkout}/.git" > ${bundle}`]) {
      const wrapper = `#!/bin/sh\n$(command -v git) "\\$@" || exit\nif [ "\\$1" = bundle ]; then rm ${bundle}; ${swap}; fi`;
      await cloud.changePolicy(() =>
        cloud.setPolicy({
          labels: [swap.slice(0, 2)],
          env: { PATH: `${cloud.work("T10")}/../../bin:${process.env.PATH}` },
        }),
      );
      await cloud.perform(
        `rm -rf ../../bin; hash -r; cat > ../../git <<END\n${wrapper}\nEND\nmkdir ../../bin; install ../../git ../../bin; date > work`,
        { ticket: "T10" },
      );
      expect((await push({ ticket: "T10" })).status).toBe("failed");
    }
    expect(git(cloud.checkout, "branch", "--list", "frontdesk/T10-*")).toBe("");
  });
});

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startCloud } from "../stand-ins/cloud.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { until } from "../support/until.ts";

let cloud = null;
beforeAll(async () => {
  cloud = await startCloud({ policy: { slots: 2 } });
});
afterAll(() => cloud.close());

const resultsOf = (id) => cloud.results.filter(({ job }) => job === id).map(({ result }) => result);

describe("a command", () => {
  test("has no stdin, merges its output, and can open /dev/stderr", async () => {
    const result = await cloud.perform("cat; echo one; echo two > /dev/stderr; echo three; exit 3");
    expect(result).toMatchObject({ status: "failed", exitCode: 3, output: "one\ntwo\nthree\n" });
  });

  test("is shown without colours and progress bars", async () => {
    const { output } = await cloud.perform(String.raw`printf '\033[31mred\033[0m\r\n10%%\r99%%\rdone\n'`);
    expect(output).toBe("red\ndone\n");
  });

  test("keeps the start and end of long output, and the rest can be read and searched", async () => {
    const running = cloud.perform("seq 200000");
    const { output } = await running;
    expect(output).toMatch(/^1\n2\n.*left out.*\n200000\n$/s);
    expect(output.length).toBeLessThan(17_000);
    const read = (range) => cloud.perform({ op: "output", job: running.job.id, ...range });
    expect((await read({ offset: 100_000, limit: 2 })).output).toMatch(/^100000\n100001\n.*offset 100002/);
    expect((await read({ find: "123456" })).output).toBe("123456: 123456");
  });

  test("may hold a line separator, and the log shows it", async () => {
    expect((await cloud.perform("echo '}\u2028hidden'")).output).toBe("}\u2028hidden\n");
    expect(cloud.cli(["log", "--last", "1"]).stdout).toContain(String.raw`(ok): $ echo '}\u{2028}hidden'`);
  });

  test("that finds a loopback port closed is told what the owner could allow", async () => {
    const { output, allow } = await cloud.perform("echo 'connect ECONNREFUSED 127.0.0.1:55439'; false");
    expect([output, allow]).toEqual([expect.stringContaining("frontdesk allow port 55439"), []]);
  });

  test("fails when a signal ends it", async () => {
    expect(await cloud.perform("kill -TERM $$")).toMatchObject({ status: "failed", output: "\n[ended by SIGTERM]" });
  });

  test("is not held by a child that keeps its pipe, and a later job reaches that child's port", async () => {
    const server = `node -e 'require("http").createServer((_, r) => r.end("up")).listen(18431, "127.0.0.1")'`;
    expect((await cloud.perform(`${server} & echo started`)).output).toBe("started\n");
    await until(async () => (await cloud.perform("curl -s http://127.0.0.1:18431")).output === "up");
    cloud.send({ type: "halt", ticket: "T1" });
  });

  test("is killed at its time limit", async () => {
    const result = await cloud.perform({ op: "run", command: "sleep 100", timeoutMs: 50 });
    expect(result.status).toBe("timeout");
  });

  test.each([
    ["stop", ({ id }) => ({ type: "stop", job: id })],
    ["halt", () => ({ type: "halt", ticket: "T1" })],
  ])("ends with its whole tree on %s", async (_, frame) => {
    const [child, detached] = [sleeper(), sleeper()];
    const running = cloud.perform(`${process.platform === "linux" ? "setsid" : ""} ${detached} & ${child}; echo on`);
    await until(() => isRunning(child) && isRunning(detached));
    cloud.send(frame(running.job));
    expect((await running).status).toBe("stopped");
    await until(() => !isRunning(child) && !isRunning(detached));
  });

  test("that kills its parent leaves the daemon online", async () => {
    expect((await cloud.perform("kill -9 $PPID; sleep 5")).output).toContain("The sandbox ended");
    expect((await cloud.perform("echo again")).output).toBe("again\n");
    expect(cloud.hellos).toHaveLength(1);
  });
});

describe("files", () => {
  test("are written, edited and read", async () => {
    await cloud.perform({ op: "write", path: "deep/er/a.txt", content: "“你好”，\r\nsecond  \r\nthird\r\n" });
    await cloud.perform({ op: "edit", path: "deep/er/a.txt", old: "second\nthird", new: "2\n3" });
    expect(readFileSync(join(cloud.work(), "deep/er/a.txt"), "utf8")).toBe("“你好”，\r\n2\r\n3\r\n");
    expect((await cloud.perform({ op: "read", path: "deep/er/a.txt", offset: 3 })).output).toBe("3\r");
  });

  test("come back as images, in pages, or not at all", async () => {
    await cloud.perform("printf 'PNG' > a.png; seq 3000 > long; printf 'a\\0b' > binary; mkfifo fifo");
    const read = (path) => cloud.perform({ op: "read", path });
    expect((await read("a.png")).image).toEqual({ mediaType: "image/png", base64: "UE5H" });
    expect((await read("long")).output).toMatch(/\n2000\n\[There is more: go on with offset 2001.\]$/);
    expect((await read("binary")).output).toContain("not UTF-8 text");
    expect((await read("fifo")).output).toContain("not a plain file");
    expect((await read("absent")).status).toBe("failed");
  });
});

describe("breaks", () => {
  test("a job goes on while the link is down, runs once, and its result comes when the link is back", async () => {
    const running = cloud.perform("echo ran >> runs; until [ -e go ]; do sleep 0.02; done; echo over");
    await until(() => existsSync(join(cloud.work(), "runs")));
    const { length } = cloud.hellos;
    cloud.socket.terminate();
    writeFileSync(join(cloud.work(), "go"), "");
    await until(() => cloud.hellos.length > length);
    expect(cloud.hellos.at(-1).jobs).toEqual([running.job.id]);
    cloud.send({ type: "start", job: running.job });
    expect((await running).output).toBe("over\n");
    expect((await cloud.perform("cat runs")).output).toBe("ran\n");
  });

  test("after a crash, a result that was not acknowledged comes again, and a job that had begun is lost", async () => {
    cloud.acknowledges = false;
    const ended = cloud.perform("echo kept");
    await ended;
    const sleep = sleeper();
    const cut = cloud.perform(`echo ran >> cut; ${sleep}`);
    await until(() => isRunning(sleep));
    await cloud.kill();
    await until(() => !isRunning(sleep));
    cloud.acknowledges = true;
    await cloud.start();
    expect((await cut).status).toBe("lost");
    cloud.send({ type: "start", job: cut.job });
    expect((await cloud.perform("cat cut")).output).toBe("ran\n");
    expect(resultsOf(ended.job.id).map(({ output }) => output)).toEqual(["kept\n", "kept\n"]);
  });

  test("a job that is stopped before it arrives never begins", async () => {
    cloud.send({ type: "stop", job: "T1-early" });
    await cloud.perform("touch early", { id: "T1-early" });
    expect((await cloud.perform("ls early")).status).toBe("failed");
  });

  test("a Ticket waits for a free slot", async () => {
    const sleeps = [sleeper(), sleeper()];
    const [first] = sleeps.map((sleep, index) => cloud.perform(sleep, { ticket: `T${index + 1}` }));
    await until(() => sleeps.every(isRunning));
    const third = cloud.perform("echo third", { ticket: "T3" });
    await cloud.perform("true");
    expect(existsSync(cloud.work("T3"))).toBe(false);
    cloud.send({ type: "stop", job: first.job.id });
    expect((await third).output).toBe("third\n");
    cloud.send({ type: "halt", ticket: "T2" });
  });

  test("frames that make no sense hurt nothing", async () => {
    for (const text of ["", "null", "{", '{"type":"start"}', '{"type":"update","url":"x"}']) cloud.socket.send(text);
    expect((await cloud.perform({ op: "format" })).status).toBe("refused");
    expect((await cloud.perform("echo alive")).output).toBe("alive\n");
  });

  test("a revoked daemon ends, and its commands with it", async () => {
    const sleep = sleeper();
    void cloud.perform(sleep);
    await until(() => isRunning(sleep));
    cloud.isRevoked = true;
    cloud.socket.terminate();
    await until(() => cloud.daemon.exitCode !== null && !isRunning(sleep));
    expect(cloud.printed).toContain("This machine was revoked");
  });
});

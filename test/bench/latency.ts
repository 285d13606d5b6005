// Our own share of the time: the model and the services answer at once.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer";
import { startServices } from "../stand-ins/index.ts";
import { isRunning, sleeper } from "../support/processes.ts";
import { finish, run } from "../support/script.ts";
import { until } from "../support/until.ts";
import { startWorld } from "../support/world.ts";
import { median, round, sample } from "./measure.ts";

const D1_DELAY_MS = 25;
const STEPS = 60;
const WARM_UP_MESSAGES = 100;

/** Lets what follows a message end, so that each one finds the system idle. */
const rest = (world) => world.sent().then(() => sleep(20));

/** The built-in chat has no service to post to: its reply is sent once the API shows it. */
async function chatReply(world) {
  const start = performance.now();
  const { thread } = await world.say("hello");
  while ((await world.answers(thread)).length === 0) await sleep(1);
  return performance.now() - start;
}

async function channelReply(world, service) {
  const said = service.say({ text: "hello", mention: true });
  const { length } = service.posted;
  const start = performance.now();
  await world.deliver(service, said);
  return (await until(() => service.posted[length], { everyMs: 2 })).at - start;
}

async function step(world) {
  world.script.job("steps", [...Array(STEPS).fill(run("true")), finish("Done.")]);
  await world.say("steps");
  await until(() => world.workerCalls("steps").length > STEPS, { everyMs: 200 });
  const calls = world.workerCalls("steps");
  return median(calls.slice(6).map(({ at }, index) => at - calls[index + 5].endedAt));
}

/** Each message in a Thread finds a fresh command running. */
async function duringCommand(world, title, runs, measure) {
  let command = sleeper();
  world.script.job(title, [() => run(command)]);
  const { thread } = await world.say(title);
  const result = await sample(
    async () => {
      const running = command;
      await until(() => isRunning(running));
      await rest(world);
      await sleep(100);
      command = sleeper();
      return measure(thread, running);
    },
    { runs, warm: 2 },
  );
  await world.say("/stop", thread);
  return result;
}

const followUp = (world) =>
  duringCommand(world, "follow-ups", 15, async (thread) => {
    const { length } = world.workerCalls("follow-ups");
    const start = performance.now();
    await world.say("a change", thread);
    return (await until(() => world.workerCalls("follow-ups")[length], { everyMs: 5 })).at - start;
  });

function isAlive(pid) {
  try {
    return existsSync("/proc") ? !/\) [ZX]/.test(readFileSync(`/proc/${pid}/stat`, "utf8")) : process.kill(pid, 0);
  } catch {
    return false;
  }
}

const stop = (world) =>
  duringCommand(world, "stops", 11, async (thread, command) => {
    const pid = Number(execFileSync("pgrep", ["-fx", command]));
    const start = performance.now();
    const sent = world.say("/stop", thread);
    while (isAlive(pid)) await sleep(1);
    const took = performance.now() - start;
    await sent;
    await world.say("/resume", thread);
    return took;
  });

async function measure(delayMs) {
  const services = await startServices();
  const world = await startWorld({
    services: Object.values(services),
    files: { "README.md": "" },
    plain: !delayMs,
    settings: { D1_DELAY_MS: String(delayMs) },
  });
  try {
    const replies = (reply) =>
      sample(() => rest(world).then(reply), delayMs ? { runs: 9, warm: 2 } : { runs: 41, warm: 15 });
    if (!delayMs) for (let index = 0; index < WARM_UP_MESSAGES; index++) await chatReply(world);
    const times = { "reply: built-in chat": await replies(() => chatReply(world)) };
    for (const service of Object.values(services))
      times[`reply: ${service.name}`] = await replies(() => channelReply(world, service));
    Object.assign(times, {
      "one run step": await step(world),
      "follow-up seen": await followUp(world),
      "/stop to process gone": await stop(world),
    });
    const fixed = (role) => world.model.calls.find(({ body }) => body.model === role).body;
    const tokens = ["router", "worker"]
      .map(fixed)
      .map(({ messages, tools }) => countTokens(messages[0].content + JSON.stringify(tools)));
    return { times, tokens };
  } finally {
    await world.close();
  }
}

const local = await measure(0);
const delayed = await measure(D1_DELAY_MS);
const AIMS = { reply: 28, one: 16, follow: 20, stop: 13 };
const rows = Object.entries(local.times).map(([name, ms]) => [
  name,
  {
    "median ms": round(ms),
    aim: AIMS[name.match(/\w+/)[0]],
    ...(name.startsWith("reply") && { "times the chat's": round(ms / local.times["reply: built-in chat"], 2) }),
    [`with ${D1_DELAY_MS} ms a D1 call`]: round(delayed.times[name]),
  },
]);
console.table(Object.fromEntries(rows));
console.log(
  `Fixed prompt with tools: Router ${local.tokens[0]} tokens (at most 1,500), Worker ${local.tokens[1]} (at most 2,500).`,
);

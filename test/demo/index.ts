// `npm run demo`: the whole story, offline. With `--keep` the deployment stays up afterwards.
import { startGitHub } from "../stand-ins/github/index.ts";
import { startSlack } from "../stand-ins/slack/index.ts";
import { ADMIN_TOKEN, startWorld } from "../support/world.ts";
import { fonts } from "./fonts.ts";
import { APP, FILES } from "./repository.ts";
import { stageOn } from "./stage.ts";
import { threeAtOnce } from "./three-at-once.ts";
import { unasked } from "./unasked.ts";

console.log(`Stand-ins: the model's answers are scripted, and GitHub's and Slack's sides are played on this machine.
Real: the Worker in workerd with D1, objects and queues; signed webhooks; the daemon; the sandbox; git; the tests.`);

const [github, slack] = await Promise.all([startGitHub(), startSlack()]);
github.push(APP, "main", FILES);
const world = await startWorld({ services: [github, slack], settings: { TEAM_REPOSITORIES: APP } });
try {
  for (const story of [fonts, threeAtOnce, unasked]) await story(stageOn(world, github, slack));
  console.log("\nThe demo ended well.");
  if (process.argv.includes("--keep")) {
    console.log(`It stays up at ${world.url}, with the admin token ${ADMIN_TOKEN}. Ctrl-C ends it.`);
    await new Promise((resolve) => process.once("SIGINT", resolve));
  }
} finally {
  await world.close();
}

// Tells the story from what really happens: the stand-ins' posts, and the results that the model is sent.
import { textOf } from "../support/script.ts";

const [shown, told] = [new Map(), new Set()];

export function stageOn(world, github, slack) {
  const line = (who, text) =>
    console.log(`  ${who.padEnd(22)} ${text.replaceAll("**", "").replace(/\s+/g, " ").trim()}`);

  function catchUp() {
    const news = [];
    for (const { at, body } of world.model.calls.filter(
      (call) => call.body.model === "worker" && !told.has(call) && told.add(call),
    )) {
      const step = body.messages.findLastIndex(({ role }) => role === "assistant");
      const ticket = textOf(body.messages[1]).match(/id="(\w+)"/)[1];
      for (const [index, { function: called }] of (body.messages[step]?.tool_calls ?? []).entries()) {
        const ending = textOf(body.messages[step + 1 + index]).match(/exit \d+(?=\]$)|still running/)?.[0];
        if (called.name === "run" && ending)
          news.push([at, `${ticket} in its sandbox`, `$ ${JSON.parse(called.arguments).command} (${ending})`]);
      }
    }
    for (const [name, service] of Object.entries({ Slack: slack, GitHub: github })) {
      for (const post of service.posted.filter((each) => shown.get(each) !== each.text)) {
        const isEdit = shown.has(post);
        news.push([
          isEdit ? performance.now() : post.at,
          `Frontdesk, ${name}${post.thread.match(/#\d+$/)?.[0] ?? ""}`,
          `${isEdit ? "(edited) " : ""}${post.text}`,
        ]);
        shown.set(post, post.text);
      }
    }
    for (const [, who, text] of news.sort((a, b) => a[0] - b[0])) line(who, text);
  }

  return {
    world,
    github,
    slack,
    title: (text) => console.log(`\n${text}`),
    note(text) {
      catchUp();
      line("·", text);
    },
    /** Shows what someone does, and delivers its webhooks. */
    async act(who, text, service, said) {
      catchUp();
      line(who, text);
      await world.deliver(service, said);
      return said;
    },
    async settle() {
      await github.settled();
      await world.quiet();
      await github.settled();
      catchUp();
    },
  };
}

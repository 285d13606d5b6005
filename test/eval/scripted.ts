// A model that has seen the labels and the reference fixes, for checking the eval itself.
import { startModel } from "../stand-ins/model.ts";
import { call, finish, titleIn, together, triggersIn } from "../support/script.ts";
import { CASES } from "./cases.ts";
import { filesOf } from "./tasks.ts";

function decide({ id: trigger, text }, isRight) {
  const messages = CASES.flatMap(({ messages = [] }) => messages);
  const { expect } = messages.find((message) => text.replaceAll("&lt;", "<").includes(message.text));
  const decision = isRight ? expect[0] : ["attach T1", "attach T2", "reply"].find((each) => !expect.includes(each));
  const [verb, ticket] = decision.split(" ");
  const args = { trigger, ticket, title: "Work", note: "", text: "Hello.", reason: "not for us" };
  return call(verb === "open" ? "open_ticket" : verb, args);
}

function work(body, isRight) {
  const { fix } = CASES.find(({ title }) => title === titleIn(body));
  if (!fix || body.messages.some(({ role }) => role === "assistant")) return finish("Done.");
  const files = isRight ? filesOf(fix) : { "notes.txt": "Looked at it.\n" };
  return together(...Object.entries(files).map(([path, content]) => call("write", { path, content })));
}

export const startScripted = (isRight, options) =>
  startModel(
    (body) => ({
      ...(body.model === "router"
        ? together(...triggersIn(body).map((trigger) => decide(trigger, isRight)))
        : work(body, isRight)),
      usage: { input: 1000, cached: 950, output: 20 },
    }),
    options,
  );

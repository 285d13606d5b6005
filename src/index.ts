import { appOf, type Env, routerOf, watchdogOf } from "./app.ts";
import { receiveMail } from "./channels/mail/receive.ts";
import { http } from "./http/index.ts";
import { log } from "./log.ts";
import { send } from "./outbox/send.ts";

export { Machine } from "../durable-objects/machine.ts";
export { Router } from "../durable-objects/router.ts";
export { Watchdog } from "../durable-objects/watchdog.ts";
export { WorkerSession } from "../durable-objects/worker-session.ts";

export default {
  fetch: http.fetch,

  email: async (message, env): Promise<void> => receiveMail(await appOf(env), message),

  /** The batch is acknowledged at once, so that a slow service holds up no other. The ledger queues again what fails. */
  async queue({ messages }, env, ctx): Promise<void> {
    const app = await appOf(env);
    for (const { body: effect } of messages)
      ctx.waitUntil(send(app, effect).catch((error) => log("effect.unsettled", { effect }, error)));
  },

  async scheduled(_, env): Promise<void> {
    await Promise.all([watchdogOf(env).wake(), routerOf(env).sweep()]);
  },
} satisfies ExportedHandler<Env, string>;

import { DurableObject } from "cloudflare:workers";
import { inSlots } from "../src/agent/slots.ts";
import type { Message, Usage } from "../src/agent/types.ts";
import { appOf, type Env, routerOf } from "../src/app.ts";
import type { Briefing } from "../src/core/briefing.ts";
import { log } from "../src/log.ts";
import type { JobResult } from "../src/protocol/jobs.ts";
import { endJob, jobNumber } from "../src/worker/jobs.ts";
import { Loop } from "../src/worker/loop.ts";
import { Store } from "../src/worker/store.ts";
import { Alarm } from "./alarm.ts";

const UNREADY_RETRY_MS = 15_000;
const MAX_TRANSCRIPT_PAGE = 200;
const MAX_PUSHES = 20;

/** One Ticket's session. Calls to it store what they bring, set the alarm and return; the loop runs from the alarm. */
export class WorkerSession extends DurableObject<Env> {
  readonly #alarm = new Alarm(this.ctx.storage);
  readonly #store = new Store(this.ctx.storage);
  readonly #loop = new Loop();

  brief(briefing: Briefing): void {
    this.#store.brief(briefing);
    if (this.#store.briefing.ticket.generation !== this.#store.state.generation) this.#loop.abort();
    this.#alarm.ringBy(Date.now());
  }

  jobEnded(job: string, result: JobResult): void {
    endJob(this.#store, jobNumber(job), result);
    this.#alarm.ringBy(Date.now());
  }

  transcript(from: number): Message[] {
    return this.#store.entries(from, from + MAX_TRANSCRIPT_PAGE).map(({ message }) => message);
  }

  modelCalls(from: number): (Usage & { at: number })[] {
    return this.#store.modelCalls(from, MAX_TRANSCRIPT_PAGE);
  }

  /** Each repository's changes, as last pushed. */
  diffs(): { repository: string; commit: string; diff: string }[] {
    const pushes = this.#store
      .latestJobs(["push"], MAX_PUSHES)
      .flatMap(({ operation, result }) =>
        operation.op === "push" && result?.commit
          ? [{ repository: operation.repository, commit: result.commit, diff: result.diff ?? "" }]
          : [],
      );
    return [...new Map(pushes.reverse().map((push) => [push.repository, push])).values()];
  }

  async alarm(): Promise<void> {
    this.#alarm.rang();
    if (!this.#store.isBriefed) return;
    // An alarm that throws is given up after two minutes, and bad settings can last longer.
    const app = await appOf(this.env).catch((error) => log("worker.unready", { ticket: this.ctx.id.name }, error));
    if (!app) return this.#alarm.ringBy(Date.now() + UNREADY_RETRY_MS);
    const next = await this.#loop.advance({
      ...app,
      model: app.settings.MODEL_CONCURRENCY
        ? inSlots(app.model, () => routerOf(this.env).takeSlot("worker"))
        : app.model,
      store: this.#store,
      db: this.env.DB,
      internet: this.env.INTERNET ?? globalThis,
      contextTokens: app.settings.CONTEXT_TOKENS,
      machine: (id) => this.env.MACHINE.getByName(id),
    });
    this.#alarm.ringBy(next);
  }
}

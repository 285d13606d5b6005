/** What can be wrong with a deployment as a whole. The words are fixed, so they can go anywhere. */
import { channelOf } from "../core/incoming.ts";
import { adminsLatestMessages } from "../ledger/admins.ts";
import { log } from "../log.ts";
import { attempt, type Watch } from "./context.ts";

const ALERT_PATIENCE_MS = 10_000;

const TROUBLES = {
  ledger: "The ledger cannot be read",
  router: "The Router does not answer or is stuck",
  queue: "The Queue does not deliver",
  model: "The model does not answer",
  answers: "People are waiting for answers",
};

export type Trouble = keyof typeof TROUBLES;

/** The core tells people of the others itself. These two it cannot. */
const ALERTED: Trouble[] = ["ledger", "router"];

export const troublesIn = (kv: SyncKvStorage): Trouble[] => kv.get<Trouble[]>("troubles") ?? [];

/** Notes each trouble once as it begins, and once as it ends. */
export async function report(watch: Watch, now: Trouble[]): Promise<void> {
  const before = troublesIn(watch.kv);
  const changed = [...now, ...before].filter((trouble) => now.includes(trouble) !== before.includes(trouble));
  if (changed.length > 0) watch.kv.put("troubles", now);
  for (const trouble of changed) {
    const isOver = before.includes(trouble);
    const text = `${TROUBLES[trouble]}${isOver ? ": this is over" : ""}.`;
    watch.journal.note(isOver ? "over" : "trouble", text);
    if (ALERTED.includes(trouble)) await alert(watch, `Frontdesk's Watchdog: ${text}`);
  }
}

/** Goes round the core and the outbox, so it is tried once. */
async function alert({ app }: Watch, text: string): Promise<void> {
  const id = `w-${Date.now().toString(36)}`;
  const toAdmins = async (): Promise<unknown> => {
    const messages = await adminsLatestMessages(app.env.DB, app.policy);
    return Promise.all(
      messages.map(({ source, detail: { address } }, index) =>
        app.channel(channelOf(source))?.post({ id: `${id}-${index}`, address, text }),
      ),
    );
  };
  const toUrl = async (url: string): Promise<void> => {
    const headers = { "content-type": "application/json" };
    const { ok, status } = await fetch(url, { method: "POST", headers, body: JSON.stringify({ text }) });
    if (!ok) throw new Error(`WATCHDOG_ALERT_URL answered ${status}`);
  };
  const url = app.settings.WATCHDOG_ALERT_URL;
  const sends = [toAdmins(), ...(url ? [toUrl(url)] : [])];
  await attempt(
    Promise.all(sends.map((send) => send.catch((error) => log("watchdog.alert_failed", {}, error)))),
    ALERT_PATIENCE_MS,
  );
}

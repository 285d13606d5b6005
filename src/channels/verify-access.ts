import type { Question } from "../core/access.ts";
import type { Core } from "../core/requests.ts";
import type { Forge } from "./forge.ts";

/** Puts a question to GitHub and its answer in the ledger. False when the repository is out of the App's reach. */
export async function verifyAccess(
  core: Core,
  forge: Forge | undefined,
  { repository, personId, accounts }: Question,
): Promise<boolean> {
  const found = await forge?.repository(repository);
  if (!forge || !found) return false;
  const writes = await Promise.all(
    accounts.map(async (account) => [account, await forge.canWrite(repository, account)]),
  );
  await core("learn", { repository, personId, private: found.private, writes: Object.fromEntries(writes) });
  return true;
}

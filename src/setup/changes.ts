import { refuse } from "../core/books.ts";
import { ENVIRONMENT_ONLY, problemsWith, SETTING_NAMES, type Values, valuesIn } from "../settings.ts";

/** Each credential, with the settings that say where it is sent. */
const DESTINATIONS: Record<string, string[]> = {
  OPENAI_API_KEY: ["OPENAI_BASE_URL", "MODEL_PROVIDER"],
  FALLBACK_API_KEY: ["FALLBACK_BASE_URL", "FALLBACK_PROVIDER"],
  GITHUB_PRIVATE_KEY: ["GITHUB_API_URL", "GITHUB_SERVER_URL"],
  GITHUB_CLIENT_SECRET: ["GITHUB_SERVER_URL"],
  SLACK_BOT_TOKEN: ["SLACK_API_URL"],
  TELEGRAM_BOT_TOKEN: ["TELEGRAM_API_URL"],
  DISCORD_BOT_TOKEN: ["DISCORD_API_URL"],
  FEISHU_APP_SECRET: ["FEISHU_API_URL"],
};

/** The stored settings after `changes`, in which an empty value removes one. Refuses all if one is wrong. */
export function withChanges(environment: Values, stored: Values, changes: Values): Values {
  for (const name of Object.keys(changes)) {
    if (!SETTING_NAMES.includes(name)) refuse(`There is no setting ${name}.`);
    if (ENVIRONMENT_ONLY.includes(name)) refuse(`${name} can only be set in the environment.`);
    if (environment[name] && changes[name]) refuse(`${name} is set in the environment, which wins. Change it there.`);
  }
  const next = valuesIn({ ...stored, ...changes });
  const [before, after] = [stored, next].map((values) => ({ ...values, ...environment })) as [Values, Values];
  // Otherwise a new address would be a way to read a credential, and a new provider would get the old one's key.
  for (const [credential, addresses] of Object.entries(DESTINATIONS)) {
    const moved = addresses.find((name) => before[name] !== after[name]);
    if (!moved || !after[credential] || changes[credential]) continue;
    refuse(
      environment[credential]
        ? `${credential} is set in the environment, so set ${moved} there too.`
        : `${moved} changes where ${credential} is sent. Enter that again, or remove it.`,
    );
  }
  // What was wrong before is no reason to refuse a change to something else.
  const known = problemsWith(before);
  const problems = problemsWith(after).filter(
    (problem) =>
      !known.includes(problem) || Object.keys(changes).some((name) => changes[name] && problem.startsWith(name)),
  );
  return problems.length > 0 ? refuse(problems.join("\n")) : next;
}

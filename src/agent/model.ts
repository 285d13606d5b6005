import { priced } from "./prices.ts";
import { attempt } from "./providers/attempt.ts";
import { modelSettings } from "./providers/settings.ts";
import { targetsOf } from "./providers/targets.ts";
import { type Model, ModelError } from "./types.ts";

export { modelSettings };

type Settings = Readonly<Record<string, string | undefined>>;

export function hasModel(settings: Settings, ai?: Ai): boolean {
  const { data } = modelSettings.safeParse(settings);
  return Boolean(data && targetsOf(data, ai));
}

/** Never throws: with missing or bad settings, each call is an outage that says what to mend. */
export function createModel(settings: Settings, ai?: Ai): Model {
  const { data, error } = modelSettings.safeParse(settings);
  const targets = data && targetsOf(data, ai);
  const unusable = error
    ? `A model setting is wrong: ${error.issues[0]?.message}.`
    : "No model is set. Set OPENAI_API_KEY, or OPENAI_BASE_URL for another provider.";
  return {
    async complete(prompt) {
      let first: ModelError | undefined;
      for (const target of targets?.[prompt.role] ?? []) {
        try {
          return await attempt(target, prompt);
        } catch (failure) {
          if (prompt.signal?.aborted || !(failure instanceof ModelError)) throw failure;
          first ??= failure;
          // The caller can mend these, and otherwise every later call would fail first.
          if (failure.kind === "overflow" || failure.kind === "image") break;
        }
      }
      throw first ?? new ModelError("outage", unusable);
    },
    worstCharge(role, input) {
      const charges = (targets?.[role] ?? []).map(
        ({ price, maxOutputTokens: output }) => priced({ input, cached: 0, written: input, output }, price).charge,
      );
      return Math.max(0, ...charges);
    },
  };
}

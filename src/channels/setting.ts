/** What the channels' settings are built from. */
import * as z from "zod";

/** An empty setting counts as unset. */
export const optional = <T extends z.ZodType>(schema: T) =>
  z.preprocess((value) => value || undefined, schema.optional());

export const matching = (pattern: RegExp, error: string) => optional(z.string().trim().regex(pattern, error));

/** What the API answers. The panel takes its types from here. */
import * as z from "zod";

export const Me = z.object({ name: z.string(), isAdmin: z.boolean(), version: z.number() });
export type Me = z.infer<typeof Me>;

/** One line of JSON. Fields are ids and numbers: never a secret, and never a message's text. */
export function log(
  event: string,
  fields: Record<string, string | number | null | undefined> = {},
  error?: unknown,
): void {
  if (error === undefined) console.log(JSON.stringify({ event, ...fields }));
  // drizzle's errors quote their parameters after the first line.
  else console.error(JSON.stringify({ event, ...fields, error: String(error).split("\n")[0]?.slice(0, 300) }));
}

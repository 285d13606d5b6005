import { createHash, timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { App, Env } from "../app.ts";

export interface Edge {
  Bindings: Env;
  Variables: { app: App };
}

export function fail(status: 400 | 401 | 403 | 404 | 413 | 426 | 429 | 502, message: string): never {
  throw new HTTPException(status, { message });
}

export const limitBody = (maxSize: number) =>
  bodyLimit({ maxSize, onError: () => fail(413, `The body is larger than ${maxSize} bytes.`) });

export function checked<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  return result.success ? result.data : fail(400, z.prettifyError(result.error));
}

export const jsonBody = async <T>(c: Context, schema: z.ZodType<T>): Promise<T> =>
  checked(schema, await c.req.json().catch(() => fail(400, "The body is not JSON.")));

export const bearerOf = (c: Context): string => c.req.header("authorization")?.match(/^Bearer +(.+)$/i)?.[1] ?? "";

export const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

export const sameSecret = (a: string, b: string): boolean =>
  timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)));

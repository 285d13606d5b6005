import * as z from "zod";
import type { App } from "../../app.ts";
import type { Viewer } from "../viewer.ts";

/** What a handler works with: the deployment, who is calling, and the address that they called. */
export type Call = App & { viewer: Viewer; origin: string };

/** One operation of the JSON API. The same schemas check its input and describe it in OpenAPI. */
export interface Route {
  method: "get" | "post" | "put" | "delete";
  path: string;
  about: string;
  /** The query of a GET, else the JSON body, together with the path's parameters. */
  input: z.ZodObject;
  output: z.ZodType;
  /** Without this, only admins may call it. With it, the handler must keep to what `viewer` may see. */
  forMembers: boolean;
  handle(input: never, call: Call): Promise<unknown>;
}

export function route<Shape extends z.ZodRawShape, Output extends z.ZodType>(
  line: `${Route["method"]} /${string}`,
  about: string,
  schemas: { input: Shape; output: Output; forMembers?: true },
  handle: (input: z.infer<z.ZodObject<Shape>>, call: Call) => Promise<z.input<Output>>,
): Route {
  const [method, path] = line.split(" ") as [Route["method"], string];
  const { input, output, forMembers = false } = schemas;
  return { method, path, about, input: z.object(input), output, forMembers, handle };
}

export const NOTHING = z.object({});
export const done = (): Record<string, never> => ({});

export function openApi(routes: Route[]): object {
  const json = (schema: object): object => ({ "application/json": { schema } });
  const paths: Record<string, Record<string, object>> = {};
  for (const { method, path, about, input, output, forMembers } of routes) {
    const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
    const inPath = (name: string): boolean => new RegExp(`:${name}\\b`).test(path);
    const hasBody = method === "post" || method === "put";
    const [parameters, fields] = [true, false].map((wanted) =>
      Object.entries(properties).filter(([name]) => (inPath(name) || !hasBody) === wanted),
    );
    const body = {
      type: "object",
      properties: Object.fromEntries(fields ?? []),
      required: required.filter((name) => !inPath(name)),
    };
    const key = `/api${path.replace(/:(\w+)(\{[^}]*\})?/g, "{$1}")}`;
    paths[key] = {
      ...paths[key],
      [method]: {
        summary: about,
        tags: [forMembers ? "members" : "admins"],
        parameters: parameters?.map(([name, schema]) => ({
          name,
          in: inPath(name) ? "path" : "query",
          required: required.includes(name),
          schema,
        })),
        ...(hasBody && { requestBody: { content: json(body) } }),
        responses: {
          200: { description: "Done", content: json(z.toJSONSchema(output)) },
          default: { description: "Not done", content: json(z.toJSONSchema(z.object({ error: z.string() }))) },
        },
      },
    };
  }
  const components = { securitySchemes: { token: { type: "http", scheme: "bearer" } } };
  return { openapi: "3.1.0", info: { title: "Frontdesk", version: "1" }, components, security: [{ token: [] }], paths };
}

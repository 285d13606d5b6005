import * as z from "zod";
import { Refusal } from "../core/books.ts";
import { CUT_OFF } from "./providers/reply.ts";
import type { ToolCall, ToolSpec } from "./types.ts";

export interface Tool<Context> {
  about: string;
  schema: z.ZodType;
  /** Left out of requests, so the model may not have seen what it takes. */
  rare?: boolean;
  /** Resolves to what the model is told. A `Refusal` goes to the model too; any other error is the caller's. */
  run(args: never, context: Context): Promise<string>;
}

export type Tools<Context> = Record<string, Tool<Context>>;

export const toolFor =
  <Context>() =>
  <Shape extends z.ZodRawShape>(
    about: string,
    shape: Shape,
    run: (args: z.infer<z.ZodObject<Shape>>, context: Context) => Promise<string>,
  ): Tool<Context> => ({ about, schema: z.object(shape), run });

/** Bounds are enforced, but not spelled out in every request. */
const UNSPOKEN = ["$schema", "minLength", "maxLength", "minimum", "maximum", "maxItems"];

export const specsOf = (tools: Record<string, Pick<Tool<never>, "about" | "schema">>): ToolSpec[] =>
  Object.entries(tools).map(([name, { about, schema }]) => {
    const json = JSON.stringify(z.toJSONSchema(schema, { io: "input" }), (key, value) =>
      UNSPOKEN.includes(key) ? undefined : value,
    );
    return { type: "function", function: { name, description: about, parameters: JSON.parse(json) } };
  });

/** Models often write null for an argument that they mean to leave out. */
export function argumentsOf({ function: { arguments: json } }: ToolCall): Record<string, unknown> | undefined {
  try {
    return JSON.parse(json || "{}", (_, value) => value ?? undefined);
  } catch {
    return undefined;
  }
}

export async function callTool<Context>(
  tools: Tools<Context>,
  call: ToolCall,
  context: Context,
): Promise<{ ok: boolean; text: string }> {
  const { name } = call.function;
  const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
  if (!tool) return { ok: false, text: `There is no tool ${name}. There are: ${Object.keys(tools).join(", ")}.` };
  if (call.function.arguments === CUT_OFF)
    return { ok: false, text: "Not done: the call was cut off at the output limit. Send less in one response." };
  const args = tool.schema.safeParse(argumentsOf(call));
  if (!args.success) {
    const manual = tool.rare ? `\n${JSON.stringify(specsOf({ [name]: tool })[0]?.function)}` : "";
    return { ok: false, text: `Bad arguments. ${z.prettifyError(args.error)}${manual}` };
  }
  try {
    return { ok: true, text: await tool.run(args.data as never, context) };
  } catch (error) {
    if (error instanceof Refusal) return { ok: false, text: `Refused: ${error.message}` };
    throw error;
  }
}

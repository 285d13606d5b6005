import { responsesRefusal } from "./model-responses.ts";

const NAME = /^[\w-]{1,64}$/;
const ROLES = ["system", "developer", "user", "assistant", "tool"];
const FIELDS = ["role", "content", "name", "tool_calls", "tool_call_id"];
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
const IMAGE_URL = /^(https?:\/\/|data:image\/(png|jpeg|gif|webp);base64,.)/;
/** JSON.stringify escapes a surrogate only when it stands alone. */
const LONE_SURROGATE = /(?<!\\)(\\\\)*\\ud[89a-f]/;

/** Why a provider would refuse this request, as `{status, reason}`. The rules are the strictest among providers. */
export function refusalOf({ body, raw, text, tokens, traits, issued, model }) {
  const reason =
    (!body.model && "model is required") ||
    (!body.stream && "This stand-in only streams") ||
    (text.includes("\\ud") && LONE_SURROGATE.test(text) && "Invalid JSON: lone surrogate") ||
    (traits.responses && responsesRefusal(raw)) ||
    toolsRefusal(body.tools) ||
    (traits.unknownKeywords?.test(JSON.stringify(body.tools ?? [])) && "Unknown name in function parameters") ||
    messagesRefusal(body, traits, issued);
  if (reason) return { status: 400, reason };
  const images = body.messages.flatMap(({ content }) => content?.filter?.((part) => part.type === "image_url") ?? []);
  if (images.some((part) => !IMAGE_URL.test(part.image_url.url))) return { status: 400, reason: "Invalid image URL" };
  const limit = (images.length && !model.images && traits.image) || (tokens > model.contextTokens && traits.overflow);
  return limit ? { status: limit[0], reason: limit[1] } : undefined;
}

function toolsRefusal(tools) {
  if (!tools) return;
  if (!tools.length || tools.length > 128) return "tools must hold 1 to 128 items";
  if (new Set(tools.map((tool) => tool.function?.name)).size < tools.length) return "Tool names must be unique";
  for (const { type, function: { name = "", parameters } = {} } of tools) {
    if (type !== "function" || !NAME.test(name)) return `Invalid tool name: ${name}`;
    if (!parameters) continue;
    const plain =
      parameters.type === "object" && !["anyOf", "oneOf", "allOf", "enum", "not"].some((key) => key in parameters);
    if (!plain || !isSchema(parameters)) return `Invalid schema for function ${name}`;
  }
}

function isSchema(schema) {
  if (typeof schema !== "object" || !schema) return typeof schema === "boolean";
  const { type = [], properties = {}, required = [], items, anyOf = [], oneOf = [] } = schema;
  return (
    [type].flat().every((name) => TYPES.includes(name)) &&
    (type !== "array" || items !== undefined) &&
    Array.isArray(required) &&
    required.every((name) => name in properties) &&
    [...Object.values(properties), ...anyOf, ...oneOf, items ?? true].every(isSchema)
  );
}

function messagesRefusal({ model, messages }, traits, issued) {
  if (!messages?.some(({ role }) => role === "user")) return "messages must hold a user message";
  const seen = new Set();
  const open = new Set();
  for (const [at, message] of messages.entries()) {
    const { role, content, tool_calls: calls } = message;
    const unknown = Object.keys(message).find((key) => !FIELDS.includes(key) && !traits.fields.includes(key));
    if (!ROLES.includes(role) || unknown) return `messages[${at}]: unknown role or field ${unknown ?? role}`;
    if (role === "tool") {
      if (!open.delete(message.tool_call_id)) return `messages[${at}]: a tool message must answer an open tool call`;
    } else if (open.size) return `messages[${at}]: tool calls must be followed by their results: ${[...open]}`;
    if (!calls && !(content?.trim?.() ?? content)?.length && role !== "tool") return `messages[${at}] is empty`;
    if (role !== "assistant") continue;
    if (calls?.length === 0) return `messages[${at}]: tool_calls is empty`;
    for (const call of calls ?? []) {
      if (!call.id || seen.has(call.id)) return `messages[${at}]: missing or repeated call id ${call.id}`;
      if (!NAME.test(call.function.name)) return `messages[${at}]: invalid function name`;
      if (!isJsonObject(call.function.arguments)) return `messages[${at}]: arguments must be a JSON object`;
      seen.add(call.id);
      open.add(call.id);
    }
    const thought = issued.get(`${model} ${calls?.[0].id}`);
    const missing = traits.replay(message, thought);
    // OpenAI checks only the reasoning that it is given; `responsesRefusal` checks its place.
    if (missing && !(traits.responses && !(thought && message.encrypted_content))) {
      return `messages[${at}]: ${missing} must be passed back unchanged`;
    }
  }
  return open.size > 0 && `Tool calls have no results: ${[...open]}`;
}

function isJsonObject(text) {
  try {
    return JSON.parse(text).constructor !== Array && text.trimStart().startsWith("{");
  } catch {
    return false;
  }
}

type Schema = Record<string, unknown>;

const PLAIN_KEYWORDS = "type description enum required minimum maximum minItems maxItems minLength maxLength".split(
  " ",
);

/**
 * Keeps the JSON Schema keywords that Gemini knows; it refuses a request that holds others, such as `$schema`.
 * The result only guides the model, so it may allow more than the original.
 */
export function plainSchema(schema: Schema): Schema {
  const plain = Object.fromEntries(Object.entries(schema).filter(([keyword]) => PLAIN_KEYWORDS.includes(keyword)));
  const { properties, items, anyOf = schema.oneOf } = schema;
  if (typeof schema.const === "string") plain.enum = [schema.const];
  if (Array.isArray(schema.type)) plain.type = schema.type.find((type) => type !== "null");
  if (Array.isArray(anyOf)) plain.anyOf = anyOf.map(plainSchema);
  if (items) plain.items = plainSchema(items as Schema);
  if (properties) {
    plain.properties = Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, plainSchema(one)]));
  }
  return plain;
}

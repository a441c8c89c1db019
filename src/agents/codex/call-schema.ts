// Codex sends a schema in strict mode. There every field is required, no object is open, and few keywords are known.
import { type Fields, fieldsOf, isRecord } from "../../base/fields.ts";

/** `optional` holds the names of the fields that may now be null, where before they could be left out. */
export type StrictSchema = { schema: Fields; optional: Set<string> };

const LIMITS = ["minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern"];

/** Limits become words for the model; the reply is checked against the original schema all the same. */
export function toStrict(original: object): StrictSchema {
  const optional = new Set<string>();
  const convert = (value: unknown): Fields => {
    const node = fieldsOf(value);
    const choices = node.anyOf ?? node.oneOf;
    const limits = LIMITS.filter((key) => key in node).map((key) => `${key}: ${node[key]}`);
    return {
      type: node.type,
      description: [node.description, ...limits].filter(Boolean).join("; ") || undefined,
      enum: "const" in node ? [node.const] : node.enum,
      anyOf: Array.isArray(choices) ? choices.map(convert) : undefined,
      items: node.items && convert(node.items),
      ...(node.type === "object" && closeObject(node)),
    };
  };
  const closeObject = ({ properties, required }: Fields): Fields => {
    const fields = Object.entries(fieldsOf(properties)).map(([name, field]): [string, Fields] => {
      if (Array.isArray(required) && required.includes(name)) return [name, convert(field)];
      optional.add(name);
      return [name, { anyOf: [convert(field), { type: "null" }] }];
    });
    const names = fields.map(([name]) => name);
    return { properties: Object.fromEntries(fields), required: names, additionalProperties: false };
  };
  return { schema: convert(original), optional };
}

/** A reply to the strict schema, as a reply to the original. */
export function fromStrict(value: unknown, strict: StrictSchema): unknown {
  if (Array.isArray(value)) return value.map((item) => fromStrict(item, strict));
  if (!isRecord(value)) return value;
  const given = Object.entries(value).filter(([name, field]) => field !== null || !strict.optional.has(name));
  return Object.fromEntries(given.map(([name, field]) => [name, fromStrict(field, strict)]));
}

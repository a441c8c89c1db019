// Tolerant access to JSON that the client wrote, whose shape changes from version to version.
export type Fields = Record<string, unknown>;

export function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const fieldsOf = (value: unknown): Fields => (isRecord(value) ? value : {});
export const stringOf = (value: unknown): string => (typeof value === "string" ? value : "");

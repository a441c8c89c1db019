/** Where a secret value lies in a text, in UTF-16 units, and a short name for what it is. */
export type Secret = { start: number; end: number; kind: string };

/** A way to know a secret. The value is the last group of `pattern` that matched, or else the whole match. */
export type Shape = { kind: string; pattern: RegExp; accepts?: (value: string) => boolean };

export const REDACTED = "[REDACTED]";

/** Builds one pattern from parts, so that each part can be read and explained alone. */
export function sequence(flags: string, ...parts: RegExp[]): RegExp {
  return new RegExp(parts.map((part) => `(?:${part.source})`).join(""), flags);
}

/** A pattern for any one of the choices. Their own flags are ignored, as in `sequence`. */
export function anyOf(flags: string, ...choices: RegExp[]): RegExp {
  return new RegExp(choices.map((choice) => choice.source).join("|"), flags);
}

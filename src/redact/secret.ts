/** Where a secret value lies in a text, in UTF-16 units, and a short name for what it is. */
export type Secret = { start: number; end: number; kind: string };

export const REDACTED = "[REDACTED]";

import { findByPreset } from "./preset.ts";
import { REDACTED, type Secret } from "./secret.ts";
import { findBelowLabels, findInColumns } from "./secrets-by-column.ts";
import { findNamed } from "./secrets-by-name.ts";
import { findShaped } from "./secrets-by-shape.ts";

/** Text settles in two or three passes; the limit keeps the work linear on any other. */
const MAX_PASSES = 6;

/** Each text with every secret value replaced by `[REDACTED]`. Idempotent. */
export function redactAll(texts: string[]): Promise<string[]> {
  return Promise.all(texts.map((text) => redact(text, MAX_PASSES)));
}

/** The secrets of each text, in order and without overlaps. */
export function findSecrets(texts: string[]): Promise<Secret[][]> {
  return Promise.all(texts.map(find));
}

async function redact(text: string, passes: number): Promise<string> {
  let result = "";
  let from = 0;
  for (const { start, end } of await find(text)) {
    result += text.slice(from, start) + REDACTED;
    from = end;
  }
  result += text.slice(from);
  // A replacement can take away a quote or a space, and so change how its neighbours read.
  return result === text || passes === 1 ? result : redact(result, passes - 1);
}

async function find(text: string): Promise<Secret[]> {
  const found = [
    ...(await findByPreset(text)),
    ...findShaped(text),
    ...findNamed(text),
    ...findInColumns(text),
    ...findBelowLabels(text),
  ];
  const merged: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start <= last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

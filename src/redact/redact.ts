import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { findBelowLabels, findInColumns } from "./secrets-by-column.ts";
import { findNamed } from "./secrets-by-name.ts";
import { findShaped } from "./secrets-by-shape.ts";
import { isPlaceholder, REDACTED, type Secret } from "./values.ts";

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

/**
 * The part of secretlint's rule interface that its token rules use. They are run directly because `lintSource`
 * leaves performance marks that its profiler keeps and searches for ever, so that each call is slower than the last.
 */
type Rule = {
  meta: { id: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string }): void | Promise<void> };
};

/**
 * `filter-comments` lets a text switch the scan off, and `gcp` reads files. The others report more than the value,
 * or need more than one word; our own patterns cover what they find.
 */
const LEFT_OUT = /-(?:filter-comments|gcp|privatekey|basicauth|database-connection-string|npm|aws)$/;
const TOKEN_RULES = (rules as unknown as Rule[]).filter((rule) => !LEFT_OUT.test(rule.meta.id));

/** Every token is one long word, and few words are long. */
const LONG_WORD = /\b[\w+/=.:-]{24,}/g;
const UNLIKE_A_PATH = /[A-Za-z\d]{16}|\d[A-Za-z]|[A-Z]{2}/;

/** The tokens that secretlint's recommended rules know by their vendor's format. */
async function findByPreset(text: string): Promise<Secret[]> {
  const words = [...text.matchAll(LONG_WORD)].filter(([word]) => UNLIKE_A_PATH.test(word));
  // Few texts have a token, and one scan of all the words is far quicker than one of each.
  if (words.length === 0 || (await scan(words.join("\n"), 0)).length === 0) return [];
  return (await Promise.all(words.map(({ 0: word, index }) => scan(word, index)))).flat();
}

/** `offset` is where `content` starts in its text. */
async function scan(content: string, offset: number): Promise<Secret[]> {
  const found: Secret[] = [];
  for (const rule of TOKEN_RULES) {
    const kind = `${rule.meta.id.split("rule-")[1]} token`;
    const report = ({ range: [start, end] }: { range: [number, number] }): void => {
      if (!isPlaceholder(content.slice(start, end))) found.push({ start: offset + start, end: offset + end, kind });
    };
    const scanning = rule.create({ createTranslator: () => () => {}, report }, {}).file({ content });
    if (scanning) await scanning;
  }
  return found;
}

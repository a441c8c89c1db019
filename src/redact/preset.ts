import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import type { Secret } from "./secret.ts";
import { isPlaceholder } from "./values.ts";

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
export async function findByPreset(text: string): Promise<Secret[]> {
  const words = [...text.matchAll(LONG_WORD)].filter(([word]) => UNLIKE_A_PATH.test(word));
  if (words.length === 0) return [];
  const content = words.join("\n");
  const found: Secret[] = [];
  for (const rule of TOKEN_RULES) {
    const kind = `${rule.meta.id.split("rule-")[1]} token`;
    const report = ({ range: [start, end] }: { range: [number, number] }): void => {
      if (!isPlaceholder(content.slice(start, end))) found.push({ start, end, kind });
    };
    const scanning = rule.create({ createTranslator: () => () => {}, report }, {}).file({ content });
    if (scanning) await scanning;
  }
  return placeInText(found, words);
}

/** Turns offsets in the joined words into offsets in the text that they came from. */
function placeInText(found: Secret[], words: RegExpExecArray[]): Secret[] {
  const waiting = found.sort((a, b) => b.start - a.start);
  const placed: Secret[] = [];
  let offset = 0;
  for (const word of words) {
    const shift = word.index - offset;
    offset += word[0].length + 1;
    for (let next = waiting.at(-1); next && next.start < offset; next = waiting.at(-1)) {
      placed.push({ start: next.start + shift, end: next.end + shift, kind: next.kind });
      waiting.pop();
    }
  }
  return placed;
}

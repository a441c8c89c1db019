// What a query looks for, and where a text holds it.
import { escapeRegExp } from "../base/text.ts";
import { fold, stemOf } from "./words.ts";

/** `stems` match any form of a word or of an identifier's part; `literals` match as typed, in any letter case. */
export type Terms = { stems: Set<string>; literals: string[]; starts?: RegExp };

const CJK = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー]+/gu;
const LETTER = /[\p{Ll}\p{Lu}\p{N}]/u;
const PART = /\p{Lu}?[\p{Ll}\p{M}]+|\p{Lu}+(?!\p{Ll})|\p{N}+|[\p{Lo}\p{M}]+/gu;
const PART_AT = new RegExp(PART.source, "uy");
const WORD_AT = /[\p{Ll}\p{Lu}\p{M}]+/uy;
/** Two word characters with a joint between them: a path, a dotted or snake_case name, camelCase. */
const COMPOUND = /[\p{L}\p{N}][^\p{L}\p{N}\s'’]+[\p{L}\p{N}]|\p{Ll}\p{Lu}|\p{L}\p{N}|\p{N}\p{L}|^--?\w|\w[+#]+$/u;
const MAX_PHRASE_CHARS = 200;

export function parseQuery(query: string): Terms {
  const text = fold(query).trim();
  const alphabetic = text.replace(CJK, " ");
  const tokens = alphabetic.split(/\s+/).map((token) => token.replace(/^[`"'([{<*]+|[`"')\]}>*.,;:!?(]+$/g, ""));
  const pairs = (text.match(CJK) ?? []).flatMap((run) => {
    const characters = [...run];
    return characters.length === 1 ? run : characters.slice(1).map((second, index) => characters[index] + second);
  });
  const stems = new Set((alphabetic.match(PART) ?? []).map(stemOf));
  const phrase = (/\s/.test(text) || stems.size + pairs.length === 0) && text.length <= MAX_PHRASE_CHARS ? [text] : [];
  const literals = [...tokens.filter((token) => COMPOUND.test(token)), ...pairs, ...phrase].filter(Boolean);
  // Every form of a word starts with its stem, less an ending that the stemmer may have changed (retry, retri).
  const starts = [...stems].map((stem) =>
    escapeRegExp(stem.length > 3 ? stem.replace(/(?:[ie]|bl)$/, "") : stem.replace(/(?<=..)[ie]$/, "")),
  );
  return {
    stems,
    literals: [...new Set(literals.map((literal) => literal.toLowerCase()))],
    starts: starts.length > 0 ? new RegExp(starts.join("|"), "gi") : undefined,
  };
}

/** How often each term occurs in the text. A literal's key starts with a quote, and counts once. */
export function countTerms(source: string, { stems, literals, starts }: Terms): Map<string, number> {
  const text = fold(source);
  const counts = new Map<string, number>();
  const lower = literals.length > 0 ? text.toLowerCase() : "";
  for (const literal of literals) if (lower.includes(literal)) counts.set(`"${literal}`, 1);
  for (let match = starts?.exec(text); starts && match; match = starts.exec(text)) {
    const at = match.index;
    starts.lastIndex = at + 1;
    if (!startsPart(text, at)) continue;
    const stem = stemAt(PART_AT, text, at, stems) ?? stemAt(WORD_AT, text, at, stems);
    if (stem) counts.set(stem, (counts.get(stem) ?? 0) + 1);
  }
  return counts;
}

function startsPart(text: string, at: number): boolean {
  const before = text.charAt(at - 1);
  if (before === " " || !LETTER.test(before)) return true;
  return /^(?:\p{Ll}\p{Lu}|\p{Lu}\p{Lu}\p{Ll}|\p{L}\p{N}|\p{N}\p{L})/u.test(text.slice(at - 1, at + 2));
}

function stemAt(pattern: RegExp, text: string, at: number, stems: Set<string>): string | undefined {
  pattern.lastIndex = at;
  const word = pattern.exec(text)?.[0];
  const stem = word && stemOf(word);
  return stem && stems.has(stem) ? stem : undefined;
}

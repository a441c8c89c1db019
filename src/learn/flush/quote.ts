import type { Role } from "../../agents/transcript.ts";
import { isDenial } from "../../text/negation.ts";

/** A message of a conversation, or a part of an imported document. */
export type Passage = { role: Role | "document"; text: string };

/** A shorter quote could be found almost anywhere, unless it is all that the message says. */
const MIN_WORDS = 3;
const MIN_LETTERS = 12;
const MAX_MENDED_WORDS = 2;
/** In a shorter word, another letter makes another word: "now" and "not". */
const MIN_MENDED_LETTERS = 5;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]/u;

function wordsOf(text: string): string[] {
  return (
    text
      .normalize("NFKC")
      .toLowerCase()
      .replace(/['’]/g, "")
      .replaceAll("ё", "е")
      .match(/[\p{L}\p{N}]+/gu) ?? []
  );
}

/** The messages that hold a quote, forgiving case, punctuation and a mended typo, but nothing that could turn its sense. */
export function findQuote(quote: string, messages: Passage[]): Passage[] {
  const words = wordsOf(quote);
  const letters = words.join("");
  return messages.filter(({ text }) => {
    const said = wordsOf(text);
    if (words.length < MIN_WORDS && letters.length < MIN_LETTERS) return words.length > 1 && said.join("") === letters;
    return holdsWhole(said, letters) || said.some((_, start) => matchesAt(words, said, start));
  });
}

/** From the start of a word to the end of one, so that "we can" is not found in "we can't". */
function holdsWhole(said: string[], letters: string): boolean {
  const joined = said.join("");
  let offset = 0;
  const ends = new Set(said.map(({ length }) => (offset += length)));
  const isEdge = (at: number): boolean => at === 0 || ends.has(at) || UNSPACED.test(joined.slice(at - 1, at + 1));
  for (let at = joined.indexOf(letters); at >= 0; at = joined.indexOf(letters, at + 1)) {
    if (isEdge(at) && isEdge(at + letters.length)) return true;
  }
  return false;
}

function matchesAt(words: string[], said: string[], start: number): boolean {
  let mendsLeft = Math.min(MAX_MENDED_WORDS, Math.floor(words.length / MIN_WORDS));
  return words.every((word, index) => {
    const other = said[start + index] ?? "";
    return word === other || (mendsLeft-- > 0 && isTypo(word, other));
  });
}

/** Two letters swapped; in a longer word, one added, lost or changed, but not the first. Never a number or a "not". */
function isTypo(a: string, b: string): boolean {
  if (/\d/.test(a + b) || a[0] !== b[0] || isDenial(a) !== isDenial(b)) return false;
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [left = "", right = ""] = [a, b].map((word) => word.slice(head, word.length - tail));
  const changed = Math.max(left.length, right.length);
  const swapped = changed === 2 && left === [...right].reverse().join("");
  return swapped || (changed === 1 && Math.max(a.length, b.length) >= MIN_MENDED_LETTERS);
}

// Whether one text has the words of another. Letter case, punctuation and markup never count.
import { isDenial } from "./negation.ts";
import { isUnspaced, wordsOf } from "./words.ts";

/** A shorter quote could be found almost anywhere, unless it is all that the text says. */
const MIN_WORDS = 3;
const MIN_LETTERS = 12;
const MAX_MENDED_WORDS = 2;
/** In a shorter word, another letter makes another word: "now" and "not". */
const MIN_MENDED_LETTERS = 5;
const THAI = /\p{sc=Thai}/u;

/** The index of the line on which the quote starts, or -1. It takes whole words: "we can" is not in "we can't". */
export function findQuote(text: string, quote: string): number {
  const letters = wordsOf(quote).join("");
  const lineAt = new Map<number, number>();
  let joined = "";
  for (const [index, line] of text.split("\n").entries()) {
    for (const word of wordsOf(line)) {
      lineAt.set(joined.length, index);
      joined += word;
    }
  }
  const isEdge = (at: number): boolean => {
    const around = joined.slice(at - 1, at + 1);
    return lineAt.has(at) || at === joined.length || isUnspaced(around) || THAI.test(around);
  };
  for (let at = letters ? joined.indexOf(letters) : -1; at >= 0; at = joined.indexOf(letters, at + 1)) {
    if (isEdge(at) && isEdge(at + letters.length)) return [...lineAt].findLast(([start]) => start <= at)?.[1] ?? 0;
  }
  return -1;
}

/** Whether a model's quote proves that the text says it. It may mend a typo, but nothing that could turn the sense. */
export function provesQuote(text: string, quote: string): boolean {
  const [said, words] = [wordsOf(text), wordsOf(quote)];
  const letters = words.join("");
  if (words.length < MIN_WORDS && letters.length < MIN_LETTERS) return words.length > 1 && said.join("") === letters;
  if (said.join("").includes(letters) && findQuote(text, quote) >= 0) return true;
  return said.some((_, start) => matchesAt(words, said, start));
}

/** Whether the text has `amount` words in a row of the source, or all the words of a shorter source. */
export function repeatsWords(text: string, source: string, amount: number): boolean {
  const said = ` ${wordsOf(text).join(" ")} `;
  const words = wordsOf(source);
  const starts = words.slice(0, Math.max(1, words.length - amount + 1));
  return starts.some((_, start) => said.includes(` ${words.slice(start, start + amount).join(" ")} `));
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

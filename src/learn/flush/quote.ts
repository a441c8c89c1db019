import type { Excerpt } from "../../project/state/queue.ts";

type Message = Excerpt["messages"][number];

/** A shorter quote could be found almost anywhere, unless it is all that the message says. */
const MIN_WORDS = 3;
const MIN_LETTERS = 12;
const MAX_MENDED_WORDS = 2;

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

/** The messages that hold a quote, forgiving case, punctuation and a mended typo. */
export function findQuote(quote: string, messages: Message[]): Message[] {
  const words = wordsOf(quote);
  const letters = words.join("");
  return messages.filter(({ text }) => {
    const said = wordsOf(text);
    if (words.length < MIN_WORDS && letters.length < MIN_LETTERS) return words.length > 1 && said.join("") === letters;
    return said.join("").includes(letters) || said.some((_, start) => matchesAt(words, said, start));
  });
}

function matchesAt(words: string[], said: string[], start: number): boolean {
  let mendsLeft = Math.min(MAX_MENDED_WORDS, Math.floor(words.length / MIN_WORDS));
  return words.every((word, index) => {
    const other = said[start + index] ?? "";
    return word === other || (mendsLeft-- > 0 && isTypo(word, other));
  });
}

/** One letter added, lost, changed or swapped; in a long word, two close together. Never a number. */
function isTypo(a: string, b: string): boolean {
  if (/\d/.test(a + b) || Math.max(a.length, b.length) < 3) return false;
  let head = 0;
  while (head < a.length && a[head] === b[head]) head++;
  let tail = 0;
  while (head + tail < Math.min(a.length, b.length) && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  const [left = "", right = ""] = [a, b].map((word) => word.slice(head, word.length - tail));
  const changed = Math.max(left.length, right.length);
  return changed === 1 || (changed === 2 && (left === [...right].reverse().join("") || (head > 0 && a.length >= 7)));
}

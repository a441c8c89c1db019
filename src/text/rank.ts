// A scan, like grep: the texts that hold the most and the rarest of the query's words come first.
import { tally } from "../base/lists.ts";
import { clip, oneLine } from "../base/text.ts";
import { countTerms, parseQuery } from "./terms.ts";

export type Ranking<T> = {
  /** Best first; only those that match. */
  found: T[];
  /** The worth of any other text, such as one line, by the same measure. */
  score: (text: string) => number;
};

/** What a word is worth again for being in the file's name, and for each doubling of its count. */
const NAME_BONUS = 0.5;
const REPEAT_BONUS = 0.1;
/** A long text holds more words by chance, so its score is divided by this power of its length. */
const LENGTH_POWER = 0.15;
const SHORT_TEXT_CHARS = 500;
const MAX_LINE_CHARS = 300;

/** `unfinished` is a word that is still being typed: it matches wherever it stands. */
export function rank<T extends { path: string; text: string }>(pages: T[], query: string, unfinished = ""): Ranking<T> {
  const terms = parseQuery(query);
  if (unfinished) terms.literals.push(unfinished.toLowerCase());
  const counted = pages.map((page) => {
    const name = page.path.slice(page.path.lastIndexOf("/") + 1).replace(/\.md$/i, "");
    return { page, inText: countTerms(page.text, terms), inName: countTerms(name, terms) };
  });
  const holders = tally(counted.flatMap(({ inText }) => [...inText.keys()]));
  const rarity = (term: string): number => Math.log((pages.length + 1) / (holders.get(term) ?? 1));
  const sum = (counts: Map<string, number>): number => {
    let total = 0;
    for (const [term, times] of counts) total += rarity(term) * (1 + REPEAT_BONUS * Math.log2(times));
    return total;
  };
  const scored = counted.map(({ page, inText, inName }) => {
    const dilution = Math.max(SHORT_TEXT_CHARS, page.text.length) ** LENGTH_POWER;
    return { page, score: (sum(inText) + NAME_BONUS * sum(inName)) / dilution };
  });
  return {
    found: scored
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ page }) => page),
    score: (text) => sum(countTerms(text, terms)),
  };
}

/** The best matching lines of a text, in their own order. Lines count from 1. */
export function bestLines(
  text: string,
  score: Ranking<unknown>["score"],
  limit: number,
): { line: number; text: string }[] {
  return text
    .split("\n")
    .map((line, index) => ({ line: index + 1, text: line, worth: score(line) }))
    .filter(({ worth }) => worth > 0)
    .sort((a, b) => b.worth - a.worth)
    .slice(0, limit)
    .sort((a, b) => a.line - b.line)
    .map(({ line, text }) => ({ line, text: bestStretch(oneLine(text), score) }));
}

function bestStretch(line: string, score: Ranking<unknown>["score"]): string {
  let best = { from: 0, worth: 0 };
  for (let from = 0; line.length > MAX_LINE_CHARS && from < line.length; from += MAX_LINE_CHARS / 3) {
    const worth = score(line.slice(from, from + MAX_LINE_CHARS - 2));
    if (worth > best.worth) best = { from, worth };
  }
  return clip(best.from > 0 ? `…${line.slice(best.from).replace(/^[\udc00-\udfff]/, "")}` : line, MAX_LINE_CHARS);
}

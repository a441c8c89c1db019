// The one scorer: BM25 over a query's terms, and over what it has that must match as typed. It scans, like grep.
import { tally } from "../base/lists.ts";
import { clip, escapeRegExp, oneLine } from "../base/text.ts";
import { allTokensOf, fold, isName, isUnspaced, nameTerm, termsOf, tokensOf } from "./words.ts";

export type Ranking<T> = {
  /** Best first; only those that match. */
  found: T[];
  /** The worth of any other text, such as one line, by the same measure but whatever its length. */
  score: (text: string) => number;
};

/** `typed` is in lower case, and matches wherever it stands. `runs` finds the only words that may have a term. */
export type Query = { terms: Set<string>; typed: string[]; runs?: RegExp };

/** BM25's k1 and b: how soon a repeated term stops counting, and how much a text's length counts against it. */
const SATURATION = 1.2;
const LENGTH_SHARE = 0.75;
/** A text counts as at most this many usual ones, so that a rare word still finds a huge article. */
const MAX_RELATIVE_LENGTH = 4;
/** What a word is worth again for being in the file's name. */
const NAME_BONUS = 0.5;
const MAX_LINE_CHARS = 300;
const MAX_PHRASE_CHARS = 200;
/** More than a plain word: a path, a flag, a number, `camelCase` or `c++`. */
const EXACT = /[^\p{L}\p{M}'’]|\p{Ll}\p{Lu}|^\p{Lo}$/u;
const PUNCTUATION_AROUND = /^[`"'([{<*]+|[`"')\]}>*.,;:!?(]+$/g;

/** What a term is worth where `holders` of so many `texts` have it. */
export function rarity(holders: number, texts: number): number {
  return Math.log((texts + 1) / Math.max(1, holders));
}

/** Common words count only in a query that has no others. */
export function parseQuery(query: string): Query {
  const text = fold(query).trim();
  const tokens = (termsOf(text).length > 0 ? tokensOf : allTokensOf)(text).filter(({ terms }) => terms.length > 0);
  // "github" is to find "GitHub", which is a name.
  const all = tokens.flatMap((token) =>
    isUnspaced(token.text) ? token.terms : [...token.terms, nameTerm(token.text)],
  );
  const terms = new Set(all.filter((term) => !isUnspaced(term)));
  const pieces = text.split(/\s+/).map((piece) => piece.replace(PUNCTUATION_AROUND, ""));
  const typed = [...pieces.filter((piece) => EXACT.test(piece)), ...all.filter(isUnspaced)];
  if ((pieces.length > 1 || all.length === 0) && text && text.length <= MAX_PHRASE_CHARS) typed.push(text);
  // Every form of a word holds its stem, but for a last letter that the stemmer may have changed (retry, retri).
  const starts = [...terms].map((term) => (isName(term) ? term.slice(1) : term.replace(/(?<=..)[eil]$/, "")));
  const runs = new RegExp(`(?:${starts.map(escapeRegExp).join("|")})(?<=(\\S*))(\\S*)`, "gi");
  return {
    terms,
    typed: [...new Set(typed.map((each) => each.toLowerCase()))],
    runs: terms.size > 0 ? runs : undefined,
  };
}

/** How often the text has each term. What matches as typed has a space before it. */
export function countMatches(source: string, { terms, typed, runs }: Query): Map<string, number> {
  const text = fold(source);
  const lower = typed.length > 0 ? text.toLowerCase() : "";
  const matches: string[] = [];
  for (const each of typed) {
    for (let at = lower.indexOf(each); at >= 0; at = lower.indexOf(each, at + each.length)) matches.push(` ${each}`);
  }
  const likely = runs ? Array.from(text.matchAll(runs), ([, start, end]) => `${start}${end}`) : [];
  for (const token of allTokensOf(likely.join(" "))) {
    for (const term of token.terms) if (terms.has(term)) matches.push(term);
  }
  return tally(matches);
}

/** `unfinished` is a word that is still being typed: it matches wherever it stands. */
export function rank<T extends { path: string; text: string }>(pages: T[], text: string, unfinished = ""): Ranking<T> {
  const query = parseQuery(text);
  if (unfinished) query.typed.push(unfinished.toLowerCase());
  const counted = pages.map((page) => ({ page, counts: countMatches(page.text, query) }));
  const holders = tally(counted.flatMap(({ counts }) => [...counts.keys()]));
  const usualLength = pages.reduce((sum, page) => sum + page.text.length, 1) / pages.length;
  const bm25 = (counts: Map<string, number>, length = usualLength): number => {
    const relativeLength = Math.min(length / usualLength, MAX_RELATIVE_LENGTH);
    const damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * relativeLength);
    let sum = 0;
    for (const [term, times] of counts) {
      sum += (rarity(holders.get(term) ?? 0, pages.length) * times * (SATURATION + 1)) / (times + damping);
    }
    return sum;
  };
  const score = (other: string): number => bm25(countMatches(other, query));
  const scored = counted.map(({ page, counts }) => {
    const name = page.path.replace(/^.*\/|\.md$/gi, "");
    return { page, worth: bm25(counts, page.text.length) + NAME_BONUS * score(name) };
  });
  const best = scored.filter(({ worth }) => worth > 0).sort((a, b) => b.worth - a.worth);
  return { found: best.map(({ page }) => page), score };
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

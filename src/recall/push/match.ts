// What the matchers of files, errors and prompts have in common.

import { isName, isUnspaced, type Token, tokensOf } from "../../text/words.ts";
import type { Digest, Passage } from "../lookup/digest.ts";
import type { Lookup } from "../lookup/lookup.ts";

/**
 * An article that bears on a moment, with its best lines first. A `score` of 1 is just enough to be pushed. `sought`
 * are the terms by which it was found.
 */
export type Match = {
  lookup: Lookup;
  path: string;
  digest: Digest;
  passages: Passage[];
  score: number;
  sought: Weights;
};

/** What each term is worth. */
export type Weights = Map<string, number>;

/** So many articles are opened for one moment, at most. */
const MAX_OPENED = 6;
/** A further line, or a further article, must come this close to the best. */
export const CLOSE_SHARE = 0.7;

/**
 * `held` is the worth of the terms that the article holds anywhere, so none of its lines holds more. `topic` is how
 * much the article is about them: a term that is only mentioned counts for little.
 */
type Candidate = { place: number; held: number; topic: number };

/** The likeliest articles, found without opening any. */
function findCandidates(lookup: Lookup, weights: Weights): Candidate[] {
  const found = new Map<number, Candidate>();
  weights.forEach((weight, term) => {
    const { places, shares } = lookup.term(term);
    places.forEach((place, at) => {
      const candidate = found.get(place) ?? { place, held: 0, topic: 0 };
      candidate.held += weight;
      candidate.topic += weight * ((shares[at] ?? 0) / 100) ** 2;
      found.set(place, candidate);
    });
  });
  return [...found.values()].sort((a, b) => b.held + b.topic - (a.held + a.topic)).slice(0, MAX_OPENED);
}

/** `line` scores one line. `article` gives the article's score from that of its best line. */
export type Scoring = {
  weights: Weights;
  line: (passage: Passage) => number;
  article: (line: number, candidate: Candidate, digest: Digest) => number;
  /** A line with this score is taken, however much better another is. */
  enough?: number;
};

/** The articles that score enough to be pushed. */
export function findBest(lookup: Lookup, { weights, line, article, enough = Infinity }: Scoring): Match[] {
  return findCandidates(lookup, weights).flatMap((candidate) => {
    const path = lookup.pathAt(candidate.place);
    const digest = lookup.digest(path);
    const scored = (digest?.passages ?? []).map((passage) => ({ passage, score: line(passage) }));
    const best = scored.sort((a, b) => b.score - a.score)[0]?.score;
    const score = digest && best ? article(best, candidate, digest) : 0;
    if (!digest || !best || score < 1) return [];
    const passages = scored
      .filter((each) => each.score >= Math.min(enough, CLOSE_SHARE * best))
      .map(({ passage }) => passage);
    return { lookup, path, digest, passages, score, sought: weights };
  });
}

/** The worth of the terms that a text holds. `terms` has a space before and after each. */
export function heldBy(terms: string, weights: Weights): number {
  let sum = 0;
  weights.forEach((weight, term) => {
    if (terms.includes(` ${term} `)) sum += weight;
  });
  return sum;
}

// The terms of a prompt or an error, each weighted by how much it says.

/**
 * `weights` has the terms that the wiki holds, and `pairs` each two of its words that stand side by side. `mass` is
 * how much the text says in all, with the words that the wiki lacks.
 */
export type Clues = { weights: Weights; pairs: Weights; mass: number };

/** As in `ECONNRESET`, `ERR_REQUIRE_ESM`, `SA5011` and `RangeError`. */
const ERROR_CODE = /^(?:[A-Z]+_[A-Z\d_]+|[A-Z]{1,5}\d{3,}|E[A-Z]{5,}|\w+(?:Error|Exception))$/;
const FACTORS = { errorCode: 3.5, name: 2.2, word: 1, partOfUnknownName: 0.4 };

export function cluesOf(lookup: Lookup, text: string): Clues {
  const clues: Clues = { weights: new Map(), pairs: new Map(), mass: 0 };
  const counted = new Set<string>();
  let before = "";
  for (const token of tokensOf(text).flatMap(wordByWord)) {
    const [term] = token.terms;
    if (!term) continue;
    if (!counted.has(term)) clues.mass += lookup.term(term).rarity;
    counted.add(term);
    addWeights(lookup, token, clues.weights);
    const [first, second] = [clues.weights.get(before), clues.weights.get(term)];
    if (first && second && !isName(term)) clues.pairs.set(`${before} ${term}`, Math.min(1, (first + second) / 2));
    before = isName(term) ? "" : term;
  }
  return clues;
}

/** In Chinese, Japanese and Korean one token is a whole phrase. */
const wordByWord = (token: Token): Token[] =>
  isUnspaced(token.text) ? token.terms.map((term) => ({ text: term, terms: [term] })) : [token];

/** A name that the wiki knows stands for itself, and its words do not count again. */
function addWeights(lookup: Lookup, { text, terms }: Token, weights: Weights): void {
  const add = (term: string, factor: number): boolean => {
    const { rarity, places } = lookup.term(term);
    if (places.length > 0) weights.set(term, Math.max(weights.get(term) ?? 0, rarity * factor));
    return places.length > 0;
  };
  const [whole = "", ...parts] = terms;
  const plain = isName(whole) ? FACTORS.name : FACTORS.word;
  if (add(whole, ERROR_CODE.test(text) ? FACTORS.errorCode : plain)) return;
  for (const part of parts) add(part, isName(part) ? FACTORS.name : FACTORS.partOfUnknownName);
}

/** At most `most` of the items: the first and the last. */
export function bothEnds<T>(items: T[], most: number): T[] {
  return items.length <= most ? items : [...items.slice(0, most / 2), ...items.slice(-most / 2)];
}

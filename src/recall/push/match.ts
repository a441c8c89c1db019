// What the matchers of files, errors and prompts have in common.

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
type Candidate = { path: string; held: number; topic: number };

/** The likeliest articles, found without opening any. */
function findCandidates(lookup: Lookup, weights: Weights): Candidate[] {
  const found: Candidate[] = [];
  const byPlace: Candidate[] = new Array(lookup.paths.length);
  weights.forEach((weight, term) => {
    const { places, shares } = lookup.term(term);
    for (let at = 0; at < places.length; at++) {
      const place = places[at] ?? 0;
      let candidate = byPlace[place];
      if (!candidate) {
        candidate = { path: lookup.paths[place] ?? "", held: 0, topic: 0 };
        byPlace[place] = candidate;
        found.push(candidate);
      }
      candidate.held += weight;
      candidate.topic += weight * ((shares[at] ?? 0) / 100) ** 2;
    }
  });
  return found.sort((a, b) => b.held + b.topic - (a.held + a.topic)).slice(0, MAX_OPENED);
}

/** `line` scores one line. `article` gives the article's score from that of its best line. */
export type Scoring = {
  weights: Weights;
  line: (passage: Passage) => number;
  article: (line: number, candidate: Candidate) => number;
  /** A line with this score is taken, however much better another is. */
  enough?: number;
  /** The most that any line of a candidate can score, where that is known. It spares opening the hopeless ones. */
  most?: (candidate: Candidate) => number;
};

/** The articles that score enough to be pushed. */
export function findBest(lookup: Lookup, { weights, line, article, most, enough = Infinity }: Scoring): Match[] {
  return findCandidates(lookup, weights).flatMap((candidate) => {
    const { path } = candidate;
    const digest = !most || article(most(candidate), candidate) >= 1 ? lookup.digest(path) : undefined;
    const scored = (digest?.passages ?? []).map((passage) => ({ passage, score: line(passage) }));
    const best = scored.sort((a, b) => b.score - a.score)[0]?.score;
    if (!digest || !best || article(best, candidate) < 1) return [];
    const passages = scored
      .filter(({ score }) => score >= Math.min(enough, CLOSE_SHARE * best))
      .map(({ passage }) => passage);
    return { lookup, path, digest, passages, score: article(best, candidate), sought: weights };
  });
}

/** The worth of the terms that a line holds. */
export function heldBy({ terms }: Passage, weights: Weights): number {
  let sum = 0;
  weights.forEach((weight, term) => {
    if (terms.includes(` ${term} `)) sum += weight;
  });
  return sum;
}

// The terms of a prompt or an error, each weighted by how much it says.

import { isName, type Token, tokensOf } from "../../text/words.ts";
import type { Lookup } from "../lookup/lookup.ts";
import type { Weights } from "./match.ts";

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
  for (const token of tokensOf(text)) {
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

import type { Digest, Passage } from "../lookup/digest.ts";
import type { Lookup } from "../lookup/lookup.ts";

/** An article that bears on a moment, with its best lines first. A `score` of 1 is just enough to be pushed. */
export type Match = { lookup: Lookup; path: string; digest: Digest; passages: Passage[]; score: number };

/** The articles that hold a term, each with how much it is about it, from 0 to 1. */
export function holdersOf(lookup: Lookup, term: string): Map<string, number> {
  const numbers = lookup.holders(term);
  const holders = new Map<string, number>();
  for (let at = 0; at < numbers.length; at += 2) {
    holders.set(lookup.paths[numbers[at] ?? 0] ?? "", (numbers[at + 1] ?? 0) / 100);
  }
  return holders;
}

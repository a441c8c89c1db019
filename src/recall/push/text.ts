import type { Lookup } from "../lookup/lookup.ts";
import { termsOf } from "../words.ts";
import { holdersOf, type Match } from "./match.ts";

export function matchText(lookup: Lookup, text: string): Match[] {
  const weights = new Map<string, number>();
  const scores = new Map<string, number>();
  for (const term of [...new Set(termsOf(text.slice(0, 10_000)))].slice(0, 200)) {
    const holders = holdersOf(lookup, term);
    const weight =
      (term[0] === "=" ? 2 : 1) * Math.max(0, 1 - Math.log(holders.size) / Math.log(lookup.paths.length + 10));
    weights.set(term, weight);
    for (const [path, share] of holders) scores.set(path, (scores.get(path) ?? 0) + weight * share);
  }
  const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, 5);
  return best.flatMap(([path]) => {
    const digest = lookup.digest(path);
    if (!digest) return [];
    const lines = digest.passages
      .map((passage) => ({
        passage,
        score: [...new Set(passage.terms.split(" "))].reduce((sum, term) => sum + (weights.get(term) ?? 0), 0) / 2,
      }))
      .filter(({ score }) => score >= 0.95)
      .sort((a, b) => b.score - a.score);
    return lines[0]
      ? { lookup, path, digest, passages: lines.map(({ passage }) => passage), score: lines[0].score }
      : [];
  });
}

// Two articles are near-duplicates if they use the same words, counting most those that the other articles lack.

import { tally } from "../../../base/lists.ts";
import { shellQuote } from "../../../project/command.ts";
import { rarity } from "../../../text/rank.ts";
import { termsOf } from "../../../text/words.ts";
import { articleOf, statementsOf } from "../../../wiki/article.ts";
import type { Page } from "../../../wiki/layout.ts";
import { type Fault, faultOf, type LintInput } from "../findings.ts";

/**
 * `terms` are those that another article has too, as numbers, and the heaviest come first. `weights` go with them, and
 * are scaled so that the weights of all its terms have a length of 1 as a vector.
 */
type Profile = { page: Page; terms: number[]; weights: number[] };

/** The cosine of two articles' weights. Neighbours on one subject reach about 0.45. */
const MIN_LIKENESS = 0.55;
/** Stubs are all alike, and `sparse` names them. */
const MIN_TERMS = 12;
/** Counted as if the wiki had this many more articles, or in a small one every shared word would seem common. */
const UNSEEN_ARTICLES = 19;
/** An article is compared only with a few that share its telling terms, so the work grows with the wiki and no faster. */
const TELLING_TERMS = 10;
const MAX_RIVALS_A_TERM = 10;
const LINK_TARGET = /\[\[[^\]]*\]\]|\]\([^)]*\)/g;

export function nearDuplicate({ articles }: LintInput): Fault[] {
  const longestFirst = articles.toSorted((a, b) => b.text.length - a.text.length);
  // An article that is to be merged away is nobody's target, so the commands can be run in any order.
  const kept = new Map<number, Profile[]>();
  const { profiles, vocabulary } = profilesOf(longestFirst);
  const weightOf = new Float64Array(vocabulary);
  return profiles.flatMap((profile) => {
    const telling = profile.terms.slice(0, TELLING_TERMS);
    const twin = findTwin(profile, new Set(telling.flatMap((term) => kept.get(term) ?? [])), weightOf);
    if (!twin) {
      for (const term of telling) kept.set(term, [...(kept.get(term) ?? []), profile].slice(-MAX_RIVALS_A_TERM));
      return [];
    }
    const command = `cwm mv ${shellQuote(profile.page.path)} ${shellQuote(twin.path)} --merge`;
    return faultOf(profile.page, `It says much the same as ${twin.path}. To join them, run ${command}`);
  });
}

/** `weightOf` is room to work in. It holds only zeros, before and after. */
function findTwin({ terms, weights }: Profile, rivals: Set<Profile>, weightOf: Float64Array): Page | undefined {
  for (const [at, term] of terms.entries()) weightOf[term] = weights[at] ?? 0;
  let best: { page?: Page; likeness: number } = { likeness: MIN_LIKENESS };
  for (const rival of rivals) {
    const likeness = rival.terms.reduce((sum, term, at) => sum + (weightOf[term] ?? 0) * (rival.weights[at] ?? 0), 0);
    if (likeness > best.likeness) best = { page: rival.page, likeness };
  }
  for (const term of terms) weightOf[term] = 0;
  return best.page;
}

function profilesOf(pages: Page[]): { profiles: Profile[]; vocabulary: number } {
  const numbers = new Map<string, number>();
  const numberOf = (term: string): number => numbers.get(term) ?? numbers.set(term, numbers.size).size - 1;
  const counted = pages.map((page) => ({ page, counts: tally(termsOf(proseOf(page)).map(numberOf)) }));
  const holders = tally(counted.flatMap(({ counts }) => [...counts.keys()]));
  const rarityOf = (term: number): number => rarity(holders.get(term) ?? 0, pages.length + UNSEEN_ARTICLES);
  const profiles = counted
    .filter(({ counts }) => counts.size >= MIN_TERMS)
    .map(({ page, counts }) => {
      const raw = Array.from(counts, ([term, times]) => ({ term, weight: (1 + Math.log(times)) * rarityOf(term) }));
      const length = Math.sqrt(raw.reduce((sum, { weight }) => sum + weight * weight, 0));
      const shared = raw.filter(({ term }) => holders.get(term) !== 1).sort((a, b) => b.weight - a.weight);
      return { page, terms: shared.map(({ term }) => term), weights: shared.map(({ weight }) => weight / length) };
    });
  return { profiles, vocabulary: numbers.size };
}

function proseOf(page: Page): string {
  return statementsOf(articleOf(page))
    .map(({ words }) => words.replace(LINK_TARGET, " "))
    .join("\n");
}

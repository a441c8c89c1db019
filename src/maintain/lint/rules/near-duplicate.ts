// Two articles are near-duplicates if they use the same words, counting most those that the other articles lack.

import { groupBy } from "../../../base/lists.ts";
import { shellQuote } from "../../../project/command.ts";
import { termsOf } from "../../../recall/words.ts";
import { articleOf, statementsOf } from "../../../wiki/article.ts";
import type { Page } from "../../../wiki/layout.ts";
import type { Rule } from "../rule.ts";

/** `weights` has a length of 1 as a vector. `telling` are its heaviest terms that another article has too. */
type Profile = { page: Page; weights: Map<string, number>; telling: string[] };

/** The cosine of two articles' weights. Neighbours on one subject reach about 0.45. */
const MIN_LIKENESS = 0.55;
/** Stubs are all alike, and `sparse` names them. */
const MIN_TERMS = 12;
/** Counted as if the wiki had this many more articles, or in a small one every shared word would seem common. */
const UNSEEN_ARTICLES = 20;
/** An article is compared only with a few that share its telling terms, so the work grows with the wiki and no faster. */
const TELLING_TERMS = 10;
const MAX_RIVALS_A_TERM = 10;
const LINK_TARGET = /\[\[[^\]]*\]\]|\]\([^)]*\)/g;

export const nearDuplicate: Rule = {
  name: "near-duplicate",
  severity: "notice",
  check: ({ articles }) => {
    const longestFirst = articles.toSorted((a, b) => b.text.length - a.text.length);
    // An article that is to be merged away is nobody's target, so the commands can be run in any order.
    const kept = new Map<string, Profile[]>();
    return profilesOf(longestFirst).flatMap((profile) => {
      const rivals = new Set(profile.telling.flatMap((term) => kept.get(term) ?? []));
      const twin = findTwin(profile, rivals);
      if (!twin) {
        for (const term of profile.telling)
          kept.set(term, [...(kept.get(term) ?? []), profile].slice(-MAX_RIVALS_A_TERM));
        return [];
      }
      const command = `cwm mv ${shellQuote(profile.page.path)} ${shellQuote(twin.path)} --merge`;
      return {
        file: profile.page.file,
        line: 1,
        message: `It says much the same as ${twin.path}. To join them, run ${command}`,
      };
    });
  },
};

function findTwin({ weights }: Profile, rivals: Set<Profile>): Page | undefined {
  let best: { page?: Page; likeness: number } = { likeness: MIN_LIKENESS };
  for (const rival of rivals) {
    let likeness = 0;
    for (const [term, weight] of weights) likeness += weight * (rival.weights.get(term) ?? 0);
    if (likeness > best.likeness) best = { page: rival.page, likeness };
  }
  return best.page;
}

function profilesOf(pages: Page[]): Profile[] {
  const counted = pages.map((page) => ({ page, counts: countTerms(page) }));
  const holders = new Map<string, number>();
  for (const { counts } of counted) for (const term of counts.keys()) holders.set(term, (holders.get(term) ?? 0) + 1);
  const rarity = (term: string): number => Math.log((pages.length + UNSEEN_ARTICLES) / (holders.get(term) ?? 1));
  return counted
    .filter(({ counts }) => counts.size >= MIN_TERMS)
    .map(({ page, counts }) => {
      const raw = [...counts].map(([term, times]) => ({ term, weight: (1 + Math.log(times)) * rarity(term) }));
      const length = Math.sqrt(raw.reduce((sum, { weight }) => sum + weight * weight, 0));
      const shared = raw.filter(({ term }) => holders.get(term) !== 1).sort((a, b) => b.weight - a.weight);
      return {
        page,
        weights: new Map(raw.map(({ term, weight }) => [term, weight / length])),
        telling: shared.slice(0, TELLING_TERMS).map(({ term }) => term),
      };
    });
}

function countTerms(page: Page): Map<string, number> {
  const prose = statementsOf(articleOf(page)).map(({ words }) => words.replace(LINK_TARGET, " "));
  const terms = groupBy(termsOf(prose.join("\n")), (term) => term);
  return new Map([...terms].map(([term, { length }]) => [term, length]));
}

// Which lines of the wiki a run checks, and in what order.

import { hash } from "../../base/hash.ts";
import { groupBy } from "../../base/lists.ts";
import { isFuture } from "../../base/time.ts";
import { isInBlock, labelledBlock } from "../../code/claims.ts";
import type { StaleLine } from "../../code/stale.ts";
import { holdsWord } from "../../code/work-tree.ts";
import { namesIn } from "../../text/identifiers.ts";
import { articleOf, type Block, statementsOf } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import type { ChangeRange } from "./source.ts";

/** A statement that names code. `key` stands for its words in its article, and `names` are its code spans. */
export type WikiLine = { page: Page; block: Block; key: string; names: string[]; stale: StaleLine[] };
/** By a line's key: when it was last checked with no change made, and a hash of the evidence for that. */
export type LastChecks = Record<string, { at: number; evidence: string }>;
type Place = { file: string; line: number };

const MAX_NAME_CHARS = 100;

/** Stale lines first, then those that were checked longest ago. */
export function chooseLines(pages: Page[], stale: StaleLine[], checked: LastChecks): WikiLine[] {
  const staleIn = groupBy(stale, ({ file }) => file);
  const lines = pages.flatMap((page) =>
    statementsOf(articleOf(page)).map((block) => lineOf(page, block, staleIn.get(page.file) ?? [])),
  );
  const turnOf = (line: WikiLine): number => {
    if (line.stale.length > 0) return -1;
    const at = checked[line.key]?.at ?? 0;
    return isFuture(at) ? 0 : at;
  };
  return lines.filter(canBeChecked).sort((a, b) => turnOf(a) - turnOf(b));
}

function lineOf(page: Page, block: Block, stale: StaleLine[]): WikiLine {
  const spans = block.spans.map(({ text }) => text.trim());
  return {
    page,
    block,
    key: hash(`${page.path} ${block.words}`),
    names: [...new Set(spans.filter((text) => text.length <= MAX_NAME_CHARS && /\p{L}.*\p{L}/u.test(text)))],
    stale: stale.filter((place) => isInBlock(page, block, place)),
  };
}

/** Today's code cannot refute a plan, another branch's work or a rule, and a doubted line is marked already. */
function canBeChecked({ block, names, stale }: WikiLine): boolean {
  const { labels } = labelledBlock(block);
  if (names.length === 0 || "doubted" in labels) return false;
  return stale.length > 0 || !["planned", "unmerged", "rule"].some((label) => label in labels);
}

/**
 * Whether the line is at one of the `places` that a range answers for, or has a name that the range changed. A plain
 * word, such as `main`, comes and goes in much code, so it counts only where a line that held it went.
 */
export function isInRange({ page, block, names }: WikiLine, { edited }: ChangeRange, places: Place[]): boolean {
  const exact = namesIn(block.words).filter((name) => !name.includes("/"));
  const changesName = ({ text, removed, declared }: ChangeRange["edited"][number]): boolean =>
    exact.some((name) => declared.has(name) || holdsWord(text, name)) ||
    names.some((name) => declared.has(name) || holdsWord(removed, name));
  return places.some((place) => isInBlock(page, block, place)) || edited.some(changesName);
}

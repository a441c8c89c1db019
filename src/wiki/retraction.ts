// What becomes of an article when an entry is forgotten or rejected. Readers hide just what writers remove.

import { toLf } from "../base/text.ts";
import { type Article, articleOf, type Block, everyBlock, parseArticle, rangeOf } from "./article.ts";
import { findEmptied, removeRanges } from "./article-edit.ts";
import { fingerprint } from "./fingerprint.ts";
import { splitFrontmatter } from "./frontmatter.ts";
import type { Page } from "./layout.ts";
import type { Entry } from "./log.ts";
import { isCompiled, type Provenance, printOfHead, provenanceOf } from "./provenance.ts";
import { findSources } from "./sources.ts";
import { editTriggers, printOfTrigger, triggersOf } from "./triggers.ts";

/**
 * By entry id. Unless `whole`, only some notes were forgotten, and `prints` names the blocks that came from those.
 * `replacing` names the blocks in which it corrected an older entry's words. They go, though they cite that one too.
 */
export type Retractions = Map<string, Provenance & { whole: boolean; replacing?: Set<string> }>;

export type Retracted = {
  /** Compiled from retracted entries alone, with the headings that compile made for them. */
  removed: Block[];
  /** They cite a retracted entry, but are curated, or hold other sources or a person's words. */
  kept: Block[];
  /** Nothing is left but a title, summary and triggers that compile wrote, which would still tell the fact. */
  emptied: boolean;
};

/** To reject a new wording of an entry leaves the blocks from the wording before. */
export function retractionsOf(entries: Entry[]): Retractions {
  const used = new Set(entries.flatMap(({ id, result, usedBefore }) => (result === "used" || usedBefore ? id : [])));
  const retractions: Retractions = new Map();
  for (const entry of entries) {
    const { id, result, withdrawn, written } = entry;
    if (result === "forgotten" || (result === "rejected" && !used.has(id))) {
      retractions.set(id, { ...provenanceOf(entry), whole: true });
    } else if (withdrawn.length > 0) {
      const gone = written?.filter(({ notes }) => notes.every((number) => withdrawn.includes(number)));
      retractions.set(id, { prints: new Set(gone?.map(({ print }) => print)), said: "", whole: false });
    }
  }
  return retractions;
}

/** A quick test that spares most pages the parser. */
export function citesRetracted(text: string, retractions: Retractions): boolean {
  return retractions.size > 0 && findSources(text).some(({ id }) => retractions.has(id));
}

/** `mv --merge` makes a heading of a title, and a paragraph of the summary. They are still compile's words. */
function withMergedHeads({ blocks }: Article, given: Retractions): Retractions {
  const retractions = new Map(given);
  for (const [index, { words, sources }] of blocks.entries()) {
    const title = blocks[index - 1]?.heading && blocks[index - 1]?.words;
    for (const { id } of sources) {
      const own = retractions.get(id);
      if (!title || !own?.prints?.has(fingerprint(`${title} ${words}`))) continue;
      retractions.set(id, { ...own, prints: new Set([...own.prints, fingerprint(title), fingerprint(words)]) });
    }
  }
  return retractions;
}

export function findRetracted(article: Article, given: Retractions): Retracted {
  const retractions = withMergedHeads(article, given);
  const withdraws = (block: Block, id: string): boolean => {
    const retraction = retractions.get(id);
    return retraction?.whole || retraction?.prints?.has(fingerprint(block.words)) === true;
  };
  const isCorrection = ({ sources, words }: Block): boolean =>
    sources.some(({ id }) => retractions.get(id)?.replacing?.has(fingerprint(words)));
  const isOnlyTheirs = (block: Block): boolean =>
    block.sources.every(({ id }) => withdraws(block, id)) && isCompiled(block, (id) => retractions.get(id));
  const goes = (block: Block): boolean =>
    !block.curated &&
    (isOnlyTheirs(block) || isCorrection(block)) &&
    // Without it, what is nested in it would come to hang under the item above.
    block.children.every((child) => child.kind === "row" || goes(child));

  const citing = everyBlock(article).filter((block) => block.sources.some(({ id }) => withdraws(block, id)));
  const blocks = article.curated.fault || article.conflict !== undefined ? [] : citing.filter(goes);
  const unrecorded = blocks
    .filter(isOnlyTheirs)
    .some(({ sources }) => sources.some(({ id }) => !retractions.get(id)?.prints));
  const wasCompiled = (print: string): boolean =>
    unrecorded || [...retractions.values()].some(({ prints }) => prints?.has(print));
  const removed = [...blocks, ...findEmptied(article, blocks, ({ words }) => wasCompiled(fingerprint(words)))];
  return {
    removed,
    kept: citing.filter((block) => !blocks.includes(block)),
    emptied: blocks.length > 0 && holdsOnlyHead(article, removed) && wasCompiled(printOfHead(article.exact)),
  };
}

function holdsOnlyHead(article: Article, removed: Block[]): boolean {
  const { yaml = "", body } = splitFrontmatter(toLf(removeRanges(article, removed.map(rangeOf))));
  return !/^(?!title:|summary:|triggers:|- )\S/m.test(yaml) && body.replace(/^# .*/m, "").trim() === "";
}

/** The text without the triggers that compile wrote from what was retracted. */
export function retractTriggers(text: string, retractions: Retractions): string {
  const isRetracted = (print: string): boolean => [...retractions.values()].some(({ prints }) => prints?.has(print));
  const removed = triggersOf(text).filter((phrase) => isRetracted(printOfTrigger(phrase)));
  return editTriggers(text, removed);
}

/** The exact text without what was retracted; null where the page goes too. */
export function retractFrom(exact: string | null, retractions: Retractions): string | null {
  if (exact === null || !citesRetracted(exact, retractions)) return exact;
  const article = parseArticle(exact);
  const { removed, emptied } = findRetracted(article, retractions);
  return emptied ? null : retractTriggers(removeRanges(article, removed.map(rangeOf)), retractions);
}

/** The page for reading: retracted lines are blank, so line numbers stay true. Undefined where the page goes too. */
export function hideRetracted(page: Page, retractions: Retractions): Page | undefined {
  if (!citesRetracted(page.text, retractions)) return page;
  const article = articleOf(page);
  const { removed, emptied } = findRetracted(article, retractions);
  const lines = [...article.lines];
  for (const { start, end } of removed.map(rangeOf)) lines.fill("", start, end);
  if (emptied) return undefined;
  const shown = retractTriggers(lines.join("\n"), retractions).split("\n");
  const blanks = Array<string>(Math.max(0, lines.length - shown.length)).fill("");
  return { ...page, text: shown.toSpliced(splitFrontmatter(shown.join("\n")).bodyLine, 0, ...blanks).join("\n") };
}

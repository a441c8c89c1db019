// Taking blocks out of an article's exact text.

import { type LineRange, spliceAll } from "../base/text.ts";
import type { Article, Block } from "./article.ts";

/** Removes ranges of lines, and each blank line that this would leave doubled. */
export function removeRanges({ exact, lines }: Article, ranges: LineRange[]): string {
  const isBlank = (index: number): boolean => !lines[index]?.trim();
  const joined: LineRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && lines.slice(last.end, start).every((line) => !line.trim())) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  const splices = joined.map(({ start, end }) => {
    const doubled = start > 0 && isBlank(start - 1) && isBlank(end);
    return { start: doubled ? start - 1 : start, end, lines: [] };
  });
  return spliceAll(exact, splices);
}

/** The headings below the title under which `removed` leaves nothing, and which `mayGo`. */
export function findEmptied(article: Article, removed: Block[], mayGo: (heading: Block) => boolean): Block[] {
  const gone = new Set(removed);
  const emptied: Block[] = [];
  for (const [index, block] of [...article.blocks.entries()].reverse()) {
    const level = block.heading?.level ?? 0;
    if (level < 2 || block.curated) continue;
    const below = article.blocks.slice(index + 1);
    const end = below.findIndex(({ heading }) => heading && heading.level <= level);
    const section = end < 0 ? below : below.slice(0, end);
    if (section.length === 0 || !section.every((other) => gone.has(other)) || !mayGo(block)) continue;
    gone.add(block);
    emptied.push(block);
  }
  return emptied;
}

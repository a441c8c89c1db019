// What was forgotten or rejected, and the text that rests on it alone. Hooks use this, so it has no Markdown library.
import { findCurated, type LineRange, overlaps } from "./curated.ts";
import type { Entry } from "./log.ts";
import { fencedLines } from "./page.ts";
import { citesAny, findSources, isFullySourced, isSourceLine } from "./sources.ts";

const ITEM = /^[ \t>]*(?:[-*+]|\d+[.)])[ \t]/;
const QUOTE = /^[ \t]*>/;
/** A line that no paragraph runs across: a blank, a heading or its underline, a rule, or block HTML. */
const BREAK = /^[ \t>]*(?:$|#{1,6}[ \t]|[-=*_]{3,}\s*$|<!--|<\/?(?:details|div|table|pre|p)\b)/;

/** The entries whose blocks must go. To reject a new wording of an entry leaves the blocks from the one before. */
export function retractedIds(entries: Entry[]): Set<string> {
  const used = new Set(entries.flatMap(({ id, result, usedBefore }) => (result === "used" || usedBefore ? id : [])));
  const gone = entries.filter(({ id, result }) => result === "forgotten" || (result === "rejected" && !used.has(id)));
  return new Set(gone.map(({ id }) => id));
}

/** Whether all of a block was drawn from entries among `ids`. */
export function drawnOnlyFrom(block: string, ids: Set<string>): boolean {
  return isFullySourced(block) && findSources(block).every(({ id }) => ids.has(id));
}

/** The blocks of an LF text that only retracted entries support, curated ones aside. */
export function findRetracted(text: string, ids: Set<string>): LineRange[] {
  if (!citesAny(text, ids)) return [];
  const lines = text.split("\n");
  const fenced = fencedLines(lines);
  const blocks: LineRange[] = [];
  for (const [index, line] of lines.entries()) {
    if (!fenced[index] && BREAK.test(line)) continue;
    const last = blocks.at(-1);
    const opens = ITEM.test(line) || (QUOTE.test(line) && !QUOTE.test(lines[last?.start ?? 0] ?? ""));
    if (last?.end === index && fenced[index] === fenced[index - 1] && (fenced[index] || !opens)) last.end++;
    else blocks.push({ start: index, end: index + 1 });
  }
  const curated = findCurated(text).ranges;
  return blocks.flatMap(({ start, end }, index) => {
    const block = lines.slice(start, end).join("\n");
    if (fenced[start] || !drawnOnlyFrom(block, ids)) return [];
    const above = blocks[index - 1];
    const isTable = above && /^[ \t>|:-]*\|[ \t|:-]*$/.test(lines[above.start + 1] ?? "");
    const range = {
      start: above && (fenced[above.start] || isTable) && isSourceLine(block) ? above.start : start,
      end,
    };
    return overlaps(curated, range) ? [] : range;
  });
}

/** An article for reading, with those blocks blanked. A merge can bring them back; the next compile removes them. */
export function withoutRetracted(text: string, ids: Set<string>): string {
  const ranges = findRetracted(text, ids);
  if (ranges.length === 0) return text;
  return ranges.reduce((lines, { start, end }) => lines.fill("", start, end), text.split("\n")).join("\n");
}

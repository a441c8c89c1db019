// Where an article can be cut, and what must go with a piece of it.

import type { LineRange } from "../../base/text.ts";
import { type Article, type Block, textOf } from "../../wiki/article.ts";
import { isFootnote } from "./find-links.ts";

/** `start` is the heading's line, or that of the curated marker right above it. Its subsections begin at `textEnd`. */
export type Section = LineRange & { textEnd: number; block: Block; level: number; title: string };
/** A line such as `[runbook]: ops/runbook.md`, or a footnote. `label` has its brackets, and is in lower case. */
export type Definition = LineRange & { label: string };

/** A heading in a list, in a quote or in the middle of a curated block opens none. A section holds its subsections. */
export function sectionsOf(article: Article): Section[] {
  const opened = article.blocks.flatMap((block) => {
    if (!block.heading || block.depth > 0 || /^\s*>/.test(block.text)) return [];
    const curated = article.curated.ranges.find(({ start, end }) => start <= block.start && block.start < end);
    if (curated && textOf(article, { start: curated.start + 1, end: block.start }).trim()) return [];
    return { block, level: block.heading.level, title: block.heading.text, start: curated?.start ?? block.start };
  });
  return opened.map((section, index) => {
    const next = opened.find(({ level }, other) => other > index && level <= section.level);
    const last = article.lines.length;
    return { ...section, end: next?.start ?? last, textEnd: opened[index + 1]?.start ?? last };
  });
}

export function definitionsOf(article: Article): Definition[] {
  const { lines, definitions, blocks } = article;
  const links = definitions.map(({ line }) => ({ start: line - 1, end: line }));
  const footnotes = blocks.flatMap(({ kind, start, end }) => {
    if (kind !== "paragraph" || !isFootnote(lines[start] ?? "")) return [];
    const starts = lines.slice(start, end).flatMap((line, offset) => (isFootnote(line) ? start + offset : []));
    return starts.map((own, index) => ({ start: own, end: starts[index + 1] ?? end }));
  });
  return [...links, ...footnotes].flatMap((range) => {
    const label = /^ {0,3}(\[[^\]]+\]):/.exec(lines[range.start] ?? "")?.[1];
    return label ? { ...range, label: label.toLowerCase() } : [];
  });
}

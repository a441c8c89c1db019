// The one model of an article. Every reader and writer of articles uses it.

import { type LineRange, overlaps, toLf } from "../base/text.ts";
import { type Block, joinSourceLines, readBlocks } from "./blocks.ts";
import { LINE_LEAD } from "./fingerprint.ts";
import { splitFrontmatter } from "./frontmatter.ts";
import { type CodeSpan, readDefinition } from "./inline.ts";
import { type Link, sharedParser } from "./markdown.ts";
import { type Curated, findConflict, findCurated } from "./markers.ts";

export type Article = {
  /** The text as given, with its BOM and line ends. `lines` has neither. */
  exact: string;
  lines: string[];
  /** In order, with nested blocks, but without table rows. */
  blocks: Block[];
  /** Those of all blocks. */
  links: Link[];
  spans: CodeSpan[];
  /** The lines such as `[runbook]: ops/runbook.md`. */
  definitions: Link[];
  curated: Curated;
  /** The index of the line that opens a merge conflict. */
  conflict?: number;
};

const parsed = new WeakMap<object, { text: string; article: Article }>();

/** A page's model, parsed once. */
export function articleOf(page: { text: string }): Article {
  const known = parsed.get(page);
  if (known?.text === page.text) return known.article;
  const article = parseArticle(page.text);
  parsed.set(page, { text: page.text, article });
  return article;
}

export function parseArticle(exact: string): Article {
  const text = toLf(exact);
  const lines = text.split("\n");
  const { body, bodyLine } = splitFrontmatter(text);
  const tokens = sharedParser().parse(body, {});
  const all = readBlocks(tokens, lines, bodyLine);
  const code = all.filter((block) => block.kind === "code" && !isLeftOpen(block));
  const curated = findCurated(lines, code);
  for (const block of all) block.curated = overlaps(curated.ranges, block);
  const definitions = tokens.flatMap(({ type, map }) => {
    const index = bodyLine + (map?.[0] ?? 0);
    return (type === "reference_definition" && readDefinition(lines[index] ?? "", index)) || [];
  });
  return {
    exact,
    lines,
    blocks: joinSourceLines(all.filter(({ kind }) => kind !== "row")),
    links: all.flatMap((block) => block.links),
    spans: all.flatMap((block) => block.spans),
    definitions,
    curated,
    conflict: findConflict(lines, code),
  };
}

/** A fence that is never closed swallows the rest of the page, which its writer did not mean as code. */
function isLeftOpen({ text }: Block): boolean {
  const fences = text.split("\n").filter((line) => /^(?:```|~~~)/.test(line.replace(LINE_LEAD, "")));
  return fences.length === 1;
}

/** A block's lines, with its line of sources. */
export function rangeOf({ start, end, sourceLine }: Block): LineRange {
  return { start, end: sourceLine?.end ?? end };
}

export function textOf({ lines }: Article, { start, end }: LineRange): string {
  return lines.slice(start, end).join("\n");
}

/** The blocks that each state something: no headings or HTML, and a table as the rows below its head. */
export function statementsOf({ blocks }: Article): Block[] {
  return blocks.flatMap((block) => {
    if (block.kind === "table") return block.children.slice(1);
    return block.kind === "heading" || block.kind === "html" ? [] : block;
  });
}

/** All blocks, table rows too. */
export function everyBlock({ blocks }: Article): Block[] {
  return blocks.flatMap((block) => (block.kind === "table" ? [block, ...block.children] : block));
}

// From the parser's tokens to the blocks of an article.

import type { Token } from "markdown-it";
import { type LineRange, oneLine } from "../base/text.ts";
import { type CodeSpan, readInlines } from "./inline.ts";
import type { Link } from "./markdown.ts";
import { findLabels, findSources, type Labels, type Source, stripLabels, stripSources } from "./sources.ts";

/** The unit that compile writes and cites. A list item's text is a paragraph with `depth` above 0. */
export type Block = LineRange & {
  kind: "paragraph" | "heading" | "code" | "table" | "row" | "html";
  /** How many list items enclose it. */
  depth: number;
  /** Of a heading: 1 to 6, and its text. */
  heading?: { level: number; text: string };
  /** The headings that it stands under, outermost first. */
  section: string[];
  /** Its lines as they are written. */
  text: string;
  /** What it says: `text` without list marker, labels and sources. */
  words: string;
  /** A code block or table has its labels and sources on lines of their own, below it. */
  sourceLine?: LineRange;
  sources: Source[];
  labels: Labels;
  links: Link[];
  spans: CodeSpan[];
  curated: boolean;
  /** Of a list item, the blocks nested in it. Of a table, its rows, the head first. */
  children: Block[];
  parent?: Block;
};

const KINDS: Record<string, Block["kind"]> = {
  paragraph_open: "paragraph",
  heading_open: "heading",
  fence: "code",
  code_block: "code",
  table_open: "table",
  tr_open: "row",
  html_block: "html",
};

/** In order, table rows too. `bodyLine` is the index of the line that the tokens count from. */
export function readBlocks(tokens: Token[], lines: string[], bodyLine: number): Block[] {
  const blocks: Block[] = [];
  /** For each open list item, its first block once that is known. */
  const items: (Block | undefined)[] = [];
  for (const [index, { type }] of tokens.entries()) {
    if (type === "list_item_open") items.push(undefined);
    if (type === "list_item_close") items.pop();
    const block = readBlock(tokens, index, lines, bodyLine);
    if (!block) continue;
    block.depth = items.length;
    block.parent = block.kind === "row" ? tableAbove(blocks) : items.findLast(Boolean);
    block.parent?.children.push(block);
    if (items.length > 0) items[items.length - 1] ??= block;
    blocks.push(block);
  }
  setSections(blocks);
  return blocks;
}

function tableAbove(blocks: Block[]): Block | undefined {
  const last = blocks.at(-1);
  return last?.kind === "row" ? last.parent : last;
}

function setSections(blocks: Block[]): void {
  let above: NonNullable<Block["heading"]>[] = [];
  for (const block of blocks) {
    const { heading } = block;
    if (heading) above = above.filter(({ level }) => level < heading.level);
    block.section = above.map(({ text }) => text);
    if (heading) above.push(heading);
  }
}

function readBlock(tokens: Token[], index: number, lines: string[], bodyLine: number): Block | undefined {
  const token = tokens[index];
  const kind = KINDS[token?.type ?? ""];
  if (!kind || !token?.map) return undefined;
  const [start, end] = [bodyLine + token.map[0], bodyLine + token.map[1]];
  const own = lines.slice(start, end);
  const text = own.join("\n");
  const inlines = kind === "table" ? [] : inlinesAfter(tokens, index);
  const prose = kind === "row" ? text : inlines[0]?.content;
  return {
    kind,
    start,
    end,
    depth: 0,
    heading: kind === "heading" ? { level: Number(token.tag[1]), text: prose ?? "" } : undefined,
    section: [],
    text,
    words: prose === undefined ? text : oneLine(stripLabels(stripSources(prose))),
    sources: findSources(prose ?? ""),
    labels: findLabels(prose ?? ""),
    ...readInlines(inlines, own, start),
    curated: false,
    children: [],
  };
}

/** The inline tokens between an opening token and its closing one. */
function inlinesAfter(tokens: Token[], index: number): Token[] {
  const level = tokens[index]?.level ?? 0;
  let end = index + 1;
  while ((tokens[end]?.level ?? 0) > level) end++;
  return tokens.slice(index + 1, end).filter(({ type }) => type === "inline");
}

/** A line of sources becomes part of the code block or table above it. */
export function joinSourceLines(blocks: Block[]): Block[] {
  return blocks.filter((block, index) => {
    const above = blocks[index - 1];
    const takesLine = above?.kind === "code" || above?.kind === "table";
    if (!takesLine || block.kind !== "paragraph" || block.words !== "") return true;
    const { start, end, sources, labels, links, parent } = block;
    Object.assign(above, {
      sourceLine: { start, end },
      sources,
      labels,
      links,
      curated: above.curated || block.curated,
    });
    parent?.children.splice(parent.children.indexOf(block), 1);
    return false;
  });
}

// The one model of an article. Every reader and writer of articles uses it.

import type { Token } from "markdown-it";
import { type LineRange, oneLine, overlaps, toLf } from "../base/text.ts";
import { LINE_LEAD } from "./fingerprint.ts";
import { splitFrontmatter } from "./frontmatter.ts";
import { type CodeSpan, type Link, readDefinition, readInlines, sharedParser } from "./markdown.ts";
import { findLabels, findSources, type Labels, type Source, stripLabels, stripSources } from "./sources.ts";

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

/** The block that a piece of an article is by itself. Its indentation goes, or a nested item would be read as code. */
export function parseBlock(text = ""): Block | undefined {
  return parseArticle(text.trimStart()).blocks[0];
}

export const wordsOfBlock = (text?: string): string => parseBlock(text)?.words ?? "";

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

// From the parser's tokens to the blocks of an article.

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
function readBlocks(tokens: Token[], lines: string[], bodyLine: number): Block[] {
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
function joinSourceLines(blocks: Block[]): Block[] {
  return blocks.filter((block, index) => {
    const above = blocks[index - 1];
    const takesLine = above?.kind === "code" || above?.kind === "table";
    if (!takesLine || block.kind !== "paragraph" || block.words !== "") return true;
    const { start, end, sources, labels, links, parent } = block;
    const curated = above.curated || block.curated;
    Object.assign(above, { sourceLine: { start, end }, sources, labels, links, curated });
    parent?.children.splice(parent.children.indexOf(block), 1);
    return false;
  });
}

// Markers that reach across blocks: those of curated text, and those of a merge conflict. In code they are examples.

/** `ranges` include the markers. The `line` of a fault counts from 1. */
export type Curated = { ranges: LineRange[]; fault?: { line: number; message: string } };

const CURATED_MARKER = /<!--\s*curated\s*:\s*(start|end)\s*-->/gi;
const UNCLOSED = "this curated block is never closed. Add <!-- curated:end --> after it";
const UNOPENED = "this marker closes no curated block. Add <!-- curated:start -->, or remove it";

const isIn = (code: LineRange[], index: number): boolean => overlaps(code, { start: index, end: index + 1 });

function findCurated(lines: string[], code: LineRange[]): Curated {
  const markers = lines.flatMap((line, index) => {
    if (!line.includes("<!--") || isIn(code, index)) return [];
    const found = [...line.replace(/`[^`]*`/g, "").matchAll(CURATED_MARKER)];
    return found.map(([, name]) => ({ index, opens: name?.toLowerCase() === "start" }));
  });
  const ranges: LineRange[] = [];
  for (let at = 0; at < markers.length; at += 2) {
    const [first, second] = [markers[at], markers[at + 1]];
    const line = (first?.index ?? 0) + 1;
    if (!first?.opens) return { ranges, fault: { line, message: UNOPENED } };
    if (!second || second.opens) return { ranges, fault: { line, message: UNCLOSED } };
    ranges.push({ start: first.index, end: second.index + 1 });
  }
  return { ranges };
}

/** A quick test that spares most pages the parser. */
export function mayHoldConflict(text: string): boolean {
  return text.includes("<<<<<<<");
}

/** The index of the first line that opens a merge conflict. */
function findConflict(lines: string[], code: LineRange[]): number | undefined {
  const index = lines.findIndex((line, at) => /^<{7}( |$)/.test(line) && !isIn(code, at));
  return index >= 0 && lines.some((line) => /^>{7}( |$)/.test(line)) ? index : undefined;
}

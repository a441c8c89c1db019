// The edits that correct an article without new prose: doubt a line, retire one, or change a name.

import { escapeRegExp, oneLine, spliceAll } from "../base/text.ts";
import type { Article, Block } from "./article.ts";
import { EditFault, findBlock, type Grounds, removeBlock, rewriteBlock } from "./edits.ts";
import { escapeMarks } from "./notes.ts";
import { stripSources } from "./sources.ts";

/** For a correction that comes from no note: each block keeps the sources that it has. */
const NO_NOTE: Grounds = { citation: { labels: {}, sources: [] }, wasCompiled: ({ labels }) => !("amended" in labels) };
const LABEL_WITH_VALUE = /(\((?:doubted|unmerged):(?:[^()]|\([^()]*\))*\))/;
const CODE_SPAN = /(`+)[^`]+\1/g;

/** Labels the block that holds `old`. A block that is doubted already keeps its first reason. */
export function applyDoubt(article: Article, old: string, reason: string, grounds = NO_NOTE): string {
  const { block } = findBlock(article, old);
  if (block.kind === "heading") throw new EditFault("`old` is in a heading. Name a line below it");
  if (!oneLine(reason)) throw new EditFault("give the reason for the doubt");
  const citation = { ...grounds.citation, labels: { doubted: escapeMarks(oneLine(reason)) } };
  return spliceAll(article.exact, rewriteBlock(article, block, stripSources(block.text), { ...grounds, citation }));
}

/** Removes the block that holds `old`; of a table, only that row. */
export function applyRetire(article: Article, old: string): string {
  return removeBlock(article, findStatement(article, old));
}

/** The paragraph, list item, code block or table row that holds `old`. */
function findStatement(article: Article, old: string): Block {
  const { block, pattern } = findBlock(article, old);
  const rows = block.children.slice(1);
  const statement = block.kind === "table" ? rows.find(({ text }) => text.search(pattern) >= 0) : block;
  if (!statement || statement.heading) throw new EditFault("`old` must lie in one line below a heading or table head");
  return statement;
}

/** Changes a whole name wherever an edit may. A block that has both names tells of the change, and stays. */
export function applyRename(article: Article, from: string, to: string, grounds = NO_NOTE): string {
  if (![from, to].every((name) => /^[^`<>|]+$/.test(name) && name === oneLine(name))) {
    throw new EditFault("`from` and `to` must each be one name or command, with no backticks");
  }
  const splices = article.blocks.flatMap((block) => {
    if (block.curated || block.kind === "html") return [];
    const text = stripSources(block.text);
    const changed = replaceName(block, text, from, to);
    const rest = to.includes(from) ? text : replaceName(block, text, from, " ");
    const hasBoth = replaceName(block, rest, to, "") !== rest;
    return changed === text || hasBoth ? [] : rewriteBlock(article, block, changed, grounds);
  });
  return splices.length > 0 ? spliceAll(article.exact, splices) : article.exact;
}

/** A name that is also a plain word, such as `retry`, counts only in code. A doubt's reason may be about the old name. */
function replaceName({ kind }: Block, text: string, from: string, to: string): string {
  const replace = (part: string): string => part.replace(namePattern(from), () => to);
  const isPlainWord = /^\p{L}\p{Ll}*$/u.test(from);
  const replaceIn = (part: string): string =>
    isPlainWord && kind !== "code" ? part.replace(CODE_SPAN, replace) : replace(part);
  return text
    .split(LABEL_WITH_VALUE)
    .map((part, index) => (index % 2 === 0 ? replaceIn(part) : part))
    .join("");
}

/** Finds a name where it is not part of a longer one. */
export function namePattern(name: string): RegExp {
  const end = name.endsWith("/") ? "" : "(?![\\p{L}\\p{N}_]|-\\w)";
  return new RegExp(`(?<![\\p{L}\\p{N}_]|\\w-)${escapeRegExp(name)}${end}`, "gu");
}

// An article whose lines remember where they came from, so that links can follow them.

import { type LineRange, spliceAll } from "../../base/text.ts";
import { type Article, parseArticle } from "../../wiki/article.ts";

/** `file` is absolute. */
export type ArticleFile = { file: string; article: Article };
/** A line before the move: `index` counts from 0. */
type Origin = { file: string; index: number };
/** A line with no origin is new, and its links are right as they are. */
export type MovedLine = { text: string; origin?: Origin };
export type LineEdit = LineRange & { lines: MovedLine[] };
/** `origins` has one item for each line of the article. */
export type Rewritten = ArticleFile & { origins: (Origin | undefined)[] };

export const BLANK: MovedLine = { text: "" };

export function movedLinesOf(
  { file, article }: ArticleFile,
  { start, end }: LineRange = { start: 0, end: Infinity },
): MovedLine[] {
  return article.lines.slice(start, end).map((text, offset) => ({ text, origin: { file, index: start + offset } }));
}

export function withoutBlankEnds(lines: MovedLine[]): MovedLine[] {
  const hasText = ({ text }: MovedLine): boolean => text.trim() !== "";
  return lines.slice(lines.findIndex(hasText), lines.findLastIndex(hasText) + 1);
}

/** Groups of lines with a blank line between each two. */
export function paragraphs(...groups: MovedLine[][]): MovedLine[] {
  const filled = groups.map(withoutBlankEnds).filter((group) => group.length > 0);
  return filled.flatMap((group, index) => (index === 0 ? group : [BLANK, ...group]));
}

/** The edits must not overlap. Two at one place land in their order. */
export function rewrite(text: ArticleFile, edits: LineEdit[] = []): Rewritten {
  let lines = movedLinesOf(text);
  for (const edit of edits.toSorted((a, b) => a.start - b.start).reverse()) {
    lines = [...lines.slice(0, edit.start), ...edit.lines, ...lines.slice(edit.end)];
  }
  const splices = edits.map((edit) => ({ ...edit, lines: edit.lines.map((line) => line.text) }));
  const article = edits.length > 0 ? parseArticle(spliceAll(text.article.exact, splices)) : text.article;
  return { file: text.file, article, origins: lines.map(({ origin }) => origin) };
}

/** A new article, with the line ends of `like`. */
export function compose(file: string, lines: MovedLine[], like: Article): Rewritten {
  const eol = like.exact.includes("\r\n") ? "\r\n" : "\n";
  const article = parseArticle(lines.map(({ text }) => text + eol).join(""));
  return { file, article, origins: lines.map(({ origin }) => origin) };
}

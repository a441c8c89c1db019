// Joining one article into another, section by section. Nothing is reworded, and nothing is left out as a repeat.

import { UserError } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { type Article, textOf } from "../../wiki/article.ts";
import { CLOSING_HEADING } from "../../wiki/article-edit.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { renderSources, type Source } from "../../wiki/sources.ts";
import { bodyLineOf, mergeFields } from "./frontmatter.ts";
import {
  BLANK,
  type Edit,
  type Line,
  linesOf,
  paragraphs,
  type Rewritten,
  rewrite,
  type Text,
  withoutBlankEnds,
} from "./rewrite.ts";
import { definitionsOf, type Section, sectionsOf } from "./sections.ts";

/** `lines` go above the line with the index `before`. They open a section, unless they continue the one there. */
type Piece = { before: number; lines: Line[]; continues?: boolean };
/** Of the article that is joined into. A new section goes last, but before "Related" and the like. */
type Outline = { byTitle: Map<string, Section[]>; placeForNew: number; end: number };

const BULLET = /^[-*+] /;

/** `dropped` are the fields of the frontmatter that had to give way. `headSources` are those of its summary. */
export function joinArticle(from: Text, into: Text, headSources: Source[]): { joined: Rewritten; dropped: string[] } {
  const { article } = from;
  const all = sectionsOf(article);
  const title = all.find(({ block, level }) => block === article.blocks[0] && level === 1 && !block.curated);
  const sections = outermost(all.filter((section) => section !== title && section.level <= 2));
  const opening = openingOf(from, title, sections[0]?.start ?? article.lines.length, headSources);
  const outline = outlineOf(into.article);
  const pieces = sections.flatMap((section) => piecesOf(from, section, outline));
  const { edits, dropped } = mergeFields(from, into);
  const inserts = toEdits(into.article, [{ before: outline.placeForNew, lines: opening }, ...pieces]);
  return { joined: rewrite(into, [...edits, ...inserts]), dropped };
}

/** Adds a section that was cut out of another article. */
export function joinSection(lines: Line[], into: Text): Rewritten {
  return rewrite(into, toEdits(into.article, [{ before: outlineOf(into.article).placeForNew, lines }]));
}

const outermost = (sections: Section[]): Section[] =>
  sections.filter(({ start }) => !sections.some((other) => other.start < start && start < other.end));

/** The title, the summary and the text above the first section become a section of their own. */
function openingOf(from: Text, title: Section | undefined, end: number, sources: Source[]): Line[] {
  const { file, article } = from;
  const described = describePage({ path: file.replaceAll("\\", "/"), text: article.lines.join("\n") });
  const heading = { text: `## ${title?.title ?? described.title}`, origin: title && { file, index: title.start } };
  const cited = sources.length > 0 ? ` ${renderSources(sources)}` : "";
  const summary = described.summary ? [{ text: described.summary + cited, origin: { file, index: 0 } }] : [];
  const body = bodyLineOf(article);
  const above = linesOf(from, { start: body, end: title?.start ?? body });
  return paragraphs([heading], summary, above, linesOf(from, { start: title?.block.end ?? body, end }));
}

/** Under a heading that both have, text goes to text, and subsections after subsections. */
function piecesOf(from: Text, section: Section, { byTitle, placeForNew, end }: Outline): Piece[] {
  const twin = section.block.curated ? undefined : byTitle.get(keyOf(section))?.[0];
  if (!twin)
    return [{ before: CLOSING_HEADING.test(section.title) ? end : placeForNew, lines: linesOf(from, section) }];
  return [
    { before: twin.textEnd, lines: linesOf(from, { start: section.block.end, end: section.textEnd }), continues: true },
    { before: twin.end, lines: linesOf(from, { start: section.textEnd, end: section.end }), continues: true },
  ];
}

const keyOf = ({ level, title }: Section): string => `${level} ${wordingOf(title).toLowerCase()}`;

function outlineOf(article: Article): Outline {
  const sections = sectionsOf(article);
  const end = article.lines.length;
  const closing = sections.find(({ level, title }) => level === 2 && CLOSING_HEADING.test(title));
  const editable = sections.filter(({ block }) => !block.curated);
  return { byTitle: groupBy(editable, keyOf), placeForNew: closing?.start ?? end, end };
}

function toEdits({ lines, blocks }: Article, pieces: Piece[]): Edit[] {
  const filled = pieces.filter((piece) => withoutBlankEnds(piece.lines).length > 0);
  // What continues the section above must come before what opens a new one.
  const order = (a: Piece, b: Piece): number => Number(b.continues ?? false) - Number(a.continues ?? false);
  return [...groupBy(filled, ({ before }) => before)].map(([before, group]) => {
    const added = paragraphs(...group.toSorted(order).map((piece) => piece.lines));
    const at = lines.slice(0, before).findLastIndex((line) => line.trim() !== "") + 1;
    const above = blocks.findLast(({ start }) => start < at);
    const inOneList = above && above.depth > 0 && above.end >= at && BULLET.test(added[0]?.text ?? "");
    const gapAbove = inOneList || at === 0 ? [] : [BLANK];
    return { start: at, end: at, lines: [...gapAbove, ...added, ...(lines[at]?.trim() ? [BLANK] : [])] };
  });
}

/** Of two definitions of one label the first would win, and the other article's links would lead elsewhere. */
export function checkDefinitions(article: Article, origins: Rewritten["origins"]): void {
  for (const [label, twins] of groupBy(definitionsOf(article), (definition) => definition.label)) {
    const meanings = twins.map(
      (twin) => article.definitions.find(({ line }) => line === twin.start + 1)?.url ?? textOf(article, twin),
    );
    const files = twins.map(({ start }) => origins[start]?.file);
    if (new Set(meanings.map((each) => each.replace(/^\.\//, ""))).size > 1 && new Set(files).size > 1) {
      throw new UserError(`Both articles define ${label}, each in its own way. Rename it in one, and merge again.`);
    }
  }
}

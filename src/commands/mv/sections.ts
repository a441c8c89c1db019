// Joining and splitting articles: where one can be cut, and what must go with a piece of it.

import { UserError } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { type LineRange, overlaps } from "../../base/text.ts";
import { type Article, type Block, textOf } from "../../wiki/article.ts";
import { CLOSING_HEADING } from "../../wiki/article-edit.ts";
import { wordingOf } from "../../wiki/fingerprint.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { findAnchor, headingsOf } from "../../wiki/links.ts";
import { hrefTo, renderSources, type Source } from "../../wiki/sources.ts";
import { bodyLineOf, mergeFields } from "./frontmatter.ts";
import { isFootnote } from "./links.ts";
import {
  type ArticleFile,
  BLANK,
  type LineEdit,
  type MovedLine,
  movedLinesOf,
  paragraphs,
  type Rewritten,
  rewrite,
  withoutBlankEnds,
} from "./rewrite.ts";

/** `start` is the heading's line, or that of the curated marker right above it. Its subsections begin at `textEnd`. */
type Section = LineRange & { textEnd: number; block: Block; level: number; title: string };
/** A line such as `[runbook]: ops/runbook.md`, or a footnote. `label` has its brackets, and is in lower case. */
type Definition = LineRange & { label: string };

/** A heading in a list, in a quote or in the middle of a curated block opens none. A section holds its subsections. */
function sectionsOf(article: Article): Section[] {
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

function definitionsOf(article: Article): Definition[] {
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

// Joining one article into another, section by section. Nothing is reworded, and nothing is left out as a repeat.

/** `lines` go above the line with the index `before`. They open a section, unless they continue the one there. */
type Piece = { before: number; lines: MovedLine[]; continues?: boolean };
/** Of the article that is joined into. A new section goes last, but before "Related" and the like. */
type Outline = { byTitle: Map<string, Section[]>; placeForNew: number; end: number };

const BULLET = /^[-*+] /;

/** `dropped` are the fields of the frontmatter that had to give way. `headSources` are those of its summary. */
export function joinArticle(
  from: ArticleFile,
  into: ArticleFile,
  headSources: Source[],
): { joined: Rewritten; dropped: string[] } {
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
export function joinSection(lines: MovedLine[], into: ArticleFile): Rewritten {
  return rewrite(into, toEdits(into.article, [{ before: outlineOf(into.article).placeForNew, lines }]));
}

const outermost = (sections: Section[]): Section[] =>
  sections.filter(({ start }) => !sections.some((other) => other.start < start && start < other.end));

/** The title, the summary and the text above the first section become a section of their own. */
function openingOf(from: ArticleFile, title: Section | undefined, end: number, sources: Source[]): MovedLine[] {
  const { file, article } = from;
  const described = describePage({ path: file.replaceAll("\\", "/"), text: article.lines.join("\n") });
  const heading = { text: `## ${title?.title ?? described.title}`, origin: title && { file, index: title.start } };
  const cited = sources.length > 0 ? ` ${renderSources(sources)}` : "";
  const summary = described.summary ? [{ text: described.summary + cited, origin: { file, index: 0 } }] : [];
  const body = bodyLineOf(article);
  const above = movedLinesOf(from, { start: body, end: title?.start ?? body });
  return paragraphs([heading], summary, above, movedLinesOf(from, { start: title?.block.end ?? body, end }));
}

/** Under a heading that both have, text goes to text, and subsections after subsections. */
function piecesOf(from: ArticleFile, section: Section, { byTitle, placeForNew, end }: Outline): Piece[] {
  const twin = section.block.curated ? undefined : byTitle.get(keyOf(section))?.[0];
  if (!twin)
    return [{ before: CLOSING_HEADING.test(section.title) ? end : placeForNew, lines: movedLinesOf(from, section) }];
  return [
    {
      before: twin.textEnd,
      lines: movedLinesOf(from, { start: section.block.end, end: section.textEnd }),
      continues: true,
    },
    { before: twin.end, lines: movedLinesOf(from, { start: section.textEnd, end: section.end }), continues: true },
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

function toEdits({ lines, blocks }: Article, pieces: Piece[]): LineEdit[] {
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

// Cutting a section out of an article.

const DEEPEST_LEVEL = 6;

/** `rest` is the article with a link where the section stood. */
type Cut = { rest: Rewritten; title: string; lines: MovedLine[] };

/** The section is bound for the file `to`, where its heading is to have the given level. */
export function cutSection(from: ArticleFile, heading: string, to: string, level: number): Cut {
  const { article } = from;
  const section = findSection(from, heading);
  const { going, staying } = divide(from, section);
  const title = section.title.replace(/\]\([^()]*\)|[[\]]/g, "");
  const pointer = { text: `→ [${title}](${hrefTo(from.file, to)})` };
  const left = paragraphs([pointer], staying);
  const above = article.lines[section.start - 1]?.trim() ? [BLANK] : [];
  const below = section.end < article.lines.length ? [BLANK] : [];
  const edit: LineEdit = { ...section, lines: [...above, ...left, ...below] };
  return { rest: rewrite(from, [edit]), title, lines: shiftHeadings(article, going, level - section.level) };
}

function standsIn(ranges: LineRange[], { origin }: MovedLine): boolean {
  return origin !== undefined && overlaps(ranges, { start: origin.index, end: origin.index + 1 });
}

/** A section goes with the definitions that it uses. One that stands in it stays, unless it alone uses that. */
function divide(from: ArticleFile, section: Section): { going: MovedLine[]; staying: MovedLine[] } {
  const definitions = definitionsOf(from.article);
  const loose = definitions.filter((each) => !overlaps(from.article.curated.ranges, each));
  const usedIn = (lines: MovedLine[]): LineRange[] => {
    const text = lines.map((line) => line.text.toLowerCase()).join("\n");
    return definitions.filter(({ label }) => text.includes(label));
  };
  const prose = movedLinesOf(from).filter((line) => !standsIn(loose, line));
  const own = prose.filter((line) => standsIn([section], line));
  const needed = usedIn(own);
  const neededByRest = usedIn(prose.filter((line) => !standsIn([section], line)));
  const stays = (line: MovedLine): boolean =>
    standsIn(loose, line) && (standsIn(neededByRest, line) || !standsIn(needed, line));
  const isMissing = (line: MovedLine): boolean =>
    standsIn(needed, line) && (standsIn(loose, line) || !standsIn([section], line));
  return {
    going: paragraphs(own, movedLinesOf(from).filter(isMissing)),
    staying: movedLinesOf(from, section).filter(stays),
  };
}

function findSection({ file, article }: ArticleFile, heading: string): Section {
  const headings = headingsOf(article);
  const found = findAnchor(headings, heading);
  if (!found) {
    const known = headings.map(({ anchor }) => `#${anchor}`).join(", ") || "none";
    throw new UserError(`${file} has no heading "${heading}". Its headings are: ${known}.`);
  }
  const twins = headings.filter(({ text }) => text === found.text);
  if (twins.length > 1 && heading !== found.anchor) {
    const names = twins.map(({ anchor }) => `#${anchor}`).join(", ");
    throw new UserError(`${file} has the heading "${found.text}" more than once. Give one of: ${names}.`);
  }
  const section = sectionsOf(article).find(({ block }) => block.start === found.line);
  if (!section) {
    throw new UserError(`"${found.text}" in ${file} is inside a curated block, a list or a quote. Move it by hand.`);
  }
  if (section.block === article.blocks[0] && section.end === article.lines.length && section.level === 1) {
    throw new UserError(`"${found.text}" is the title of ${file}. To move the whole article, leave the heading out.`);
  }
  return section;
}

/** Curated headings stay as they are. */
function shiftHeadings({ blocks }: Article, lines: MovedLine[], by: number): MovedLine[] {
  const headings = blocks.filter((block) => block.heading && !block.curated && /^ {0,3}#/.test(block.text));
  const starts = new Set(headings.map(({ start }) => start));
  const shift = (marks: string): string => "#".repeat(Math.min(DEEPEST_LEVEL, Math.max(1, marks.length + by)));
  return lines.map((line) =>
    line.origin && starts.has(line.origin.index) ? { ...line, text: line.text.replace(/#+/, shift) } : line,
  );
}

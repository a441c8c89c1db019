// Cutting a section out of an article.

import { UserError } from "../../base/errors.ts";
import { type LineRange, overlaps } from "../../base/text.ts";
import { findAnchor, headingsOf } from "../../wiki/anchors.ts";
import type { Article } from "../../wiki/article.ts";
import { hrefTo } from "../../wiki/sources.ts";
import { BLANK, type Edit, type Line, linesOf, paragraphs, type Rewritten, rewrite, type Text } from "./rewrite.ts";
import { definitionsOf, type Section, sectionsOf } from "./sections.ts";

const DEEPEST_LEVEL = 6;

/** `rest` is the article with a link where the section stood. */
type Cut = { rest: Rewritten; title: string; lines: Line[] };

/** The section is bound for the file `to`, where its heading is to have the given level. */
export function cutSection(from: Text, heading: string, to: string, level: number): Cut {
  const { article } = from;
  const section = findSection(from, heading);
  const { going, staying } = divide(from, section);
  const title = section.title.replace(/\]\([^()]*\)|[[\]]/g, "");
  const pointer = { text: `→ [${title}](${hrefTo(from.file, to)})` };
  const left = paragraphs([pointer], staying);
  const above = article.lines[section.start - 1]?.trim() ? [BLANK] : [];
  const below = section.end < article.lines.length ? [BLANK] : [];
  const edit: Edit = { ...section, lines: [...above, ...left, ...below] };
  return { rest: rewrite(from, [edit]), title, lines: shiftHeadings(article, going, level - section.level) };
}

function standsIn(ranges: LineRange[], { origin }: Line): boolean {
  return origin !== undefined && overlaps(ranges, { start: origin.index, end: origin.index + 1 });
}

/** A section goes with the definitions that it uses. One that stands in it stays, unless it alone uses that. */
function divide(from: Text, section: Section): { going: Line[]; staying: Line[] } {
  const definitions = definitionsOf(from.article);
  const loose = definitions.filter((each) => !overlaps(from.article.curated.ranges, each));
  const usedIn = (lines: Line[]): LineRange[] => {
    const text = lines.map((line) => line.text.toLowerCase()).join("\n");
    return definitions.filter(({ label }) => text.includes(label));
  };
  const prose = linesOf(from).filter((line) => !standsIn(loose, line));
  const own = prose.filter((line) => standsIn([section], line));
  const needed = usedIn(own);
  const neededByRest = usedIn(prose.filter((line) => !standsIn([section], line)));
  const stays = (line: Line): boolean =>
    standsIn(loose, line) && (standsIn(neededByRest, line) || !standsIn(needed, line));
  const isMissing = (line: Line): boolean =>
    standsIn(needed, line) && (standsIn(loose, line) || !standsIn([section], line));
  return { going: paragraphs(own, linesOf(from).filter(isMissing)), staying: linesOf(from, section).filter(stays) };
}

function findSection({ file, article }: Text, heading: string): Section {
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
function shiftHeadings({ blocks }: Article, lines: Line[], by: number): Line[] {
  const headings = blocks.filter((block) => block.heading && !block.curated && /^ {0,3}#/.test(block.text));
  const starts = new Set(headings.map(({ start }) => start));
  const shift = (marks: string): string => "#".repeat(Math.min(DEEPEST_LEVEL, Math.max(1, marks.length + by)));
  return lines.map((line) =>
    line.origin && starts.has(line.origin.index) ? { ...line, text: line.text.replace(/#+/, shift) } : line,
  );
}

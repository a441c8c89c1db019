// Edits to an article's exact text. Each is a splice of whole lines, so every other byte stays.

import { parseDocument, stringify } from "yaml";
import { UserError } from "../base/errors.ts";
import { type LineRange, spliceAll, spliceLines, toLf } from "../base/text.ts";
import { type Article, type Block, textOf } from "./article.ts";
import { splitFrontmatter } from "./frontmatter.ts";
import type { Stretch } from "./markdown.ts";
import { tidyHeading } from "./tidy.ts";

export const CLOSING_HEADING = /^(?:related|see also|sources?|references|связанн|см\. также|источники)/i;

/** Throws where an article is in a state that only a person can mend. */
export function checkMarkers(file: string, { curated, conflict }: Article): void {
  if (curated.fault) throw new UserError(`${file}:${curated.fault.line}: ${curated.fault.message}.`);
  if (conflict !== undefined) throw new UserError(`${file}:${conflict + 1} holds a merge conflict. Resolve it first.`);
}

export function curatedTexts(article: Article): string[] {
  return article.curated.ranges.map((range) => textOf(article, range));
}

/** The heading is the title. With one in the frontmatter as well, markdownlint would count two. */
export function newArticle(title: string, summary: string): string {
  return `---\n${summaryField(summary)}\n---\n\n# ${tidyHeading(title)}\n`;
}

/** In the quotes that Prettier would choose, where it needs any. */
function summaryField(summary: string): string {
  return stringify({ summary }, { lineWidth: 0, singleQuote: summary.includes('"') }).trimEnd();
}

export function setSummary(exact: string, summary: string): string {
  const field = summaryField(summary);
  const { yaml, bodyLine } = splitFrontmatter(toLf(exact));
  if (yaml === undefined)
    return spliceLines(exact, 0, 0, ["---", field, "---", ...(/^\uFEFF?\S/.test(exact) ? [""] : [])]);
  const document = parseDocument(yaml, { schema: "failsafe" });
  if (document.errors.length > 0) throw new UserError("its frontmatter is not valid YAML. Run cwm lint, and mend it");
  const linesIn = (text: string): number => text.split("\n").length - 1;
  const old = /^summary[ \t]*:.*\n(?:\n*[ \t]+.*\n)*/im.exec(yaml);
  const start = bodyLine - 1 - (old ? linesIn(yaml.slice(old.index)) : 0);
  return spliceLines(exact, start, start + linesIn(old?.[0] ?? ""), [field]);
}

export function findHeading(article: Article, heading: string): Block | undefined {
  const keyOf = (text = ""): string => tidyHeading(text).normalize("NFC").toLowerCase().replace(/[`*_]/g, "").trim();
  return article.blocks.findLast((block) => block.heading && keyOf(block.heading.text) === keyOf(heading));
}

/** Puts lines at the end of a heading's own text. A new heading goes last, but before "Related" and the like. */
export function addToSection(article: Article, heading: string, added: string[]): string {
  const { lines, blocks, curated } = article;
  const own = findHeading(article, heading);
  const next = blocks.find(({ heading: other, start }) =>
    own
      ? other && start > own.start
      : other?.level === 2 && CLOSING_HEADING.test(other.text) && !CLOSING_HEADING.test(heading),
  );
  const limit = next?.start ?? lines.length;
  const outside = curated.ranges.find(({ start, end }) => start < limit && end > limit)?.start ?? limit;
  const at = lines.slice(0, outside).findLastIndex((line) => line.trim() !== "") + 1;

  const inList = own && (blocks.findLast(({ start }) => start < at)?.depth ?? 0) > 0 && added[0]?.startsWith("- ");
  const lastItem = lines.slice(0, at).findLast((line) => /^\S/.test(line)) ?? "";
  const bullet = inList ? /^[-*+] /.exec(lastItem)?.[0] : undefined;
  const body = bullet && added.length === 1 ? added.map((line) => bullet + line.slice(2)) : added;
  const lead = own ? (bullet ? [] : [""]) : [...(at > 0 ? [""] : []), `## ${tidyHeading(heading)}`, ""];
  return spliceLines(article.exact, at, at, [...lead, ...body, ...(lines[at]?.trim() ? [""] : [])]);
}

/** Replaces parts of lines, such as the targets of links. The stretches must not overlap. */
export function replaceStretches({ exact, lines }: Article, edits: (Stretch & { text: string })[]): string {
  const changed = new Map<number, string>();
  for (const { line, from, to, text } of edits.toSorted((a, b) => b.from - a.from)) {
    const old = changed.get(line) ?? lines[line] ?? "";
    changed.set(line, old.slice(0, from) + text + old.slice(to));
  }
  const splices = [...changed].map(([line, text]) => ({ start: line, end: line + 1, lines: [text] }));
  const after = spliceAll(exact, splices);
  return /[\r\n]$/.test(exact) ? after : after.replace(/\r?\n$|\r$/, "");
}

// Taking blocks out of an article's exact text.

/** Removes ranges of lines, and each blank line that this would leave doubled. */
export function removeRanges({ exact, lines }: Article, ranges: LineRange[]): string {
  const isBlank = (index: number): boolean => !lines[index]?.trim();
  const joined: LineRange[] = [];
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && lines.slice(last.end, start).every((line) => !line.trim())) last.end = Math.max(last.end, end);
    else joined.push({ start, end });
  }
  const splices = joined.map(({ start, end }) => {
    const doubled = start > 0 && isBlank(start - 1) && isBlank(end);
    return { start: doubled ? start - 1 : start, end, lines: [] };
  });
  return spliceAll(exact, splices);
}

/** The headings below the title under which `removed` leaves nothing, and which `mayGo`. */
export function findEmptied(article: Article, removed: Block[], mayGo: (heading: Block) => boolean): Block[] {
  const gone = new Set(removed);
  const emptied: Block[] = [];
  for (const [index, block] of [...article.blocks.entries()].reverse()) {
    const level = block.heading?.level ?? 0;
    if (level < 2 || block.curated) continue;
    const below = article.blocks.slice(index + 1);
    const end = below.findIndex(({ heading }) => heading && heading.level <= level);
    const section = end < 0 ? below : below.slice(0, end);
    if (section.length === 0 || !section.every((other) => gone.has(other)) || !mayGo(block)) continue;
    gone.add(block);
    emptied.push(block);
  }
  return emptied;
}

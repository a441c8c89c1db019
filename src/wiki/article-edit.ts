// Edits to an article's exact text. Each is a splice of whole lines, so every other byte stays.
import { parseDocument, stringify } from "yaml";
import { UserError } from "../base/errors.ts";
import { spliceLines, toLf } from "../base/text.ts";
import { findCurated, type LineRange, overlaps } from "./curated.ts";
import { type Block, outlineOf } from "./markdown.ts";
import { splitFrontmatter } from "./page.ts";
import { drawnOnlyFrom } from "./retracted.ts";
import { isSourceLine } from "./sources.ts";

export type Article = { exact: string; lines: string[]; blocks: Block[]; curated: LineRange[] };

/** What opens a line before its words: indentation, quote signs and list markers. */
export const LINE_LEAD = /^(?:[ \t]*(?:>|[-*+](?=[ \t])|\d+[.)](?=[ \t])))*[ \t]*/;
const CLOSING_HEADING = /^(?:related|see also|sources?|references|связанн|см\. также|источники)/i;

export function openArticle(exact: string): Article {
  const text = toLf(exact);
  return { exact, lines: text.split("\n"), blocks: outlineOf(text).blocks, curated: findCurated(text).ranges };
}

export function textOf({ lines }: Article, { start, end }: LineRange): string {
  return lines.slice(start, end).join("\n");
}

export function curatedTexts(article: Article): string[] {
  return article.curated.map((range) => textOf(article, range));
}

export function newArticle(title: string, summary: string): string {
  return `---\n${stringify({ title, summary }, { lineWidth: 0 })}---\n# ${title}\n`;
}

export function setSummary(exact: string, summary: string): string {
  const field = stringify({ summary }, { lineWidth: 0 }).trimEnd();
  const { yaml, bodyLine } = splitFrontmatter(toLf(exact));
  if (yaml === undefined) return spliceLines(exact, 0, 0, ["---", field, "---"]);
  const document = parseDocument(yaml, { schema: "failsafe" });
  if (document.errors.length > 0) throw new UserError("its frontmatter is not valid YAML. Run cwm lint, and mend it");
  const linesIn = (text: string): number => text.split("\n").length - 1;
  const old = /^summary[ \t]*:.*\n(?:\n*[ \t]+.*\n)*/im.exec(yaml);
  const start = bodyLine - 1 - (old ? linesIn(yaml.slice(old.index)) : 0);
  return spliceLines(exact, start, start + linesIn(old?.[0] ?? ""), [field]);
}

export function findHeading(article: Article, heading: string): Block | undefined {
  const keyOf = (text = ""): string =>
    text
      .normalize("NFC")
      .toLowerCase()
      .replace(/[`*_]|:$/g, "")
      .trim();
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
  const outside = curated.find(({ start, end }) => start < limit && end > limit)?.start ?? limit;
  const at = lines.slice(0, outside).findLastIndex((line) => line.trim() !== "") + 1;

  const inList = own && (blocks.findLast(({ start }) => start < at)?.depth ?? 0) > 0 && added[0]?.startsWith("- ");
  const lastItem = lines.slice(0, at).findLast((line) => /^\S/.test(line)) ?? "";
  const bullet = inList ? /^[-*+] /.exec(lastItem)?.[0] : undefined;
  const body = bullet && added.length === 1 ? added.map((line) => bullet + line.slice(2)) : added;
  const lead = own ? (bullet ? [] : [""]) : [...(at > 0 ? [""] : []), `## ${heading}`, ""];
  return spliceLines(article.exact, at, at, [...lead, ...body, ...(lines[at]?.trim() ? [""] : [])]);
}

/** The line of sources that follows a code block or table, if it has one. */
export function sourceLineOf(article: Article, block: Block): Block | undefined {
  if (block.kind !== "code" && block.kind !== "table") return undefined;
  const next = article.blocks[article.blocks.indexOf(block) + 1];
  return next?.kind === "paragraph" && isSourceLine(textOf(article, next)) ? next : undefined;
}

/** Removes lines, and the blank line that would be left doubled. */
export function removeRange({ exact, lines }: Article, { start, end }: LineRange): string {
  const doubled = start > 0 && !lines[start - 1]?.trim() && !lines[end]?.trim();
  return spliceLines(exact, doubled ? start - 1 : start, end, []);
}

/** Removes the blocks that cite none but the given entries, curated ones aside, and the headings that this empties. */
export function removeDrawnFrom(exact: string, ids: Set<string>): string {
  const article = openArticle(exact);
  const { blocks } = article;
  const index = blocks.findIndex(
    (block) =>
      block.kind === "paragraph" && drawnOnlyFrom(textOf(article, block), ids) && !overlaps(article.curated, block),
  );
  const cited = blocks[index];
  if (!cited) return exact;
  const above = blocks[index - 1];
  const first = above && sourceLineOf(article, above) === cited ? above : cited;
  const heading = blocks[blocks.indexOf(first) - 1];
  const level = heading?.heading?.level ?? 0;
  const next = blocks[index + 1];
  const emptied = level > 1 && (!next || (next.heading?.level ?? Infinity) <= level);
  const start = heading && emptied && !overlaps(article.curated, heading) ? heading.start : first.start;
  return removeDrawnFrom(removeRange(article, { start, end: cited.end }), ids);
}

/** As `removeDrawnFrom`, but null where only a title and summary are left, which would still tell the fact. */
export function retractFrom(exact: string | null, ids: Set<string>): string | null {
  const after = exact && removeDrawnFrom(exact, ids);
  if (after === null || after === exact) return after;
  const { yaml = "", body } = splitFrontmatter(toLf(after));
  return /^(?!title:|summary:)\S/m.test(yaml) || body.replace(/^# .*/m, "").trim() ? after : null;
}

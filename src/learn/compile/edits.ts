// The two edits that put a model's words into an article. Code ends each block with its label and sources.
import { escapeRegExp, lettersOf, oneLine, spliceLines } from "../../base/text.ts";
import {
  type Article,
  addToSection,
  findHeading,
  LINE_LEAD,
  openArticle,
  removeRange,
  sourceLineOf,
  textOf,
} from "../../wiki/article-edit.ts";
import { overlaps } from "../../wiki/curated.ts";
import { type Block, outlineOf } from "../../wiki/markdown.ts";
import {
  AMENDED,
  findSources,
  isFullySourced,
  renderSources,
  type Source,
  STATUS_LABEL,
  stripSources,
} from "../../wiki/sources.ts";
import { PlanFault } from "./plan.ts";

/** `label` is `(planned)`, `(unverified)` or empty. A bare cross-link has no sources. */
export type Citation = { label: string; sources: Source[] };

const CURATED = "that text is curated, and no edit may touch it";
/** So much may two statements on one subject have in common, with neither taken from the other. */
const COINCIDENCE_LETTERS = 20;

/** With `amended`, words from no entry stay in the block, so that retracting its sources must not remove it. */
function cite(text: string, { label, sources }: Citation, amended = false): string {
  const all = [...findSources(text), ...sources];
  const bare = stripSources(text).trimEnd();
  const tail = all.length > 0 ? [amended ? AMENDED : "", renderSources(all)] : [];
  return [bare, STATUS_LABEL.test(bare) ? "" : label, ...tail].filter(Boolean).join(" ");
}

export function applyAdd(article: Article, heading: string, text: string, citation: Citation): string {
  const own = findHeading(article, heading);
  if (own && overlaps(article.curated, own)) throw new PlanFault(CURATED);
  const added = openArticle(text.trim());
  if (added.blocks.length === 0 || added.blocks.some(({ kind }) => kind === "heading" || kind === "html")) {
    throw new PlanFault("the text must be sentences, list items, a table or a code block, with no heading or HTML");
  }
  const lines = added.blocks.flatMap((block, index) => {
    const gap = index > 0 && (block.kind !== "paragraph" || added.blocks[index - 1]?.kind !== "paragraph") ? [""] : [];
    const source = textOf(added, block);
    if (block.kind !== "paragraph") return [...gap, ...source.split("\n"), "", cite("", citation)];
    const lead = block.depth > 0 ? (LINE_LEAD.exec(source)?.[0] ?? "") : "- ";
    return [...gap, lead + cite(oneLine(source.replace(LINE_LEAD, "")), citation)];
  });
  const after = addToSection(article, heading, lines);
  const cited = (target: Article): number => target.blocks.filter((block) => block.kind === "paragraph").length;
  // An open code fence, in the text or at the end of the article, would swallow the sources.
  if (cited(openArticle(after)) < cited(article) + added.blocks.length)
    throw new PlanFault("a code fence is left open");
  return after;
}

export function applyReplace(article: Article, old: string, text: string, citation: Citation): string {
  const wanted = stripSources(old).trim().replace(LINE_LEAD, "");
  if (!wanted) throw new PlanFault("`old` is empty");
  // A formatter may have wrapped the line, and an editor may have saved its accents decomposed.
  const forms = [wanted, wanted.normalize("NFD")].map((form) => form.split(/\s+/).map(escapeRegExp).join("\\s+"));
  const pattern = new RegExp(forms.join("|"), "g");
  const holders = article.blocks.flatMap((block) =>
    (stripSources(textOf(article, block)).match(pattern) ?? []).map(() => block),
  );
  const [block] = holders;
  if (!block)
    throw new PlanFault("`old` was not found within one paragraph, list item, table or code block. Copy it exactly");
  if (holders.length > 1)
    throw new PlanFault(`\`old\` occurs ${holders.length} times. Give enough text to name one place`);
  if (overlaps(article.curated, block)) throw new PlanFault(CURATED);
  if (block.kind === "html") throw new PlanFault("`old` is inside HTML, which only a person may edit");

  const before = textOf(article, block);
  const inline = block.kind === "paragraph" || block.kind === "heading";
  const given = wanted === old.trim() ? text : text.replace(LINE_LEAD, "");
  if (inline && outlineOf(given).blocks.length > 1)
    throw new PlanFault("`text` must be one paragraph. Use `add` for more");
  const changed = (inline ? stripSources(before) : before).replace(pattern, () => (inline ? oneLine(given) : given));
  if (inline && saysNothing(changed)) return removeBlock(article, block);

  const after = rewrite(article, block, changed, citation, stripSources(before).replace(pattern, ""));
  if (shapeOf(openArticle(after)) !== shapeOf(article))
    throw new PlanFault("`text` would break the block that it is in");
  return after;
}

function saysNothing(text: string): boolean {
  return !lettersOf(text.replace(LINE_LEAD, "").replace(STATUS_LABEL, ""));
}

/** The kinds and depths of an article's blocks, lines of sources aside. */
function shapeOf(article: Article): string {
  const sourceLines = new Set(article.blocks.map((block) => sourceLineOf(article, block)));
  return article.blocks.flatMap((block) => (sourceLines.has(block) ? [] : block.kind + block.depth)).join();
}

/** `untouched` is what the edit leaves of the block. */
function rewrite(article: Article, block: Block, changed: string, citation: Citation, untouched: string): string {
  const put = (exact: string, { start, end }: Block, text: string): string =>
    spliceLines(exact, start, end, text.split("\n"));
  if (block.kind === "heading") return put(article.exact, block, changed);
  if (block.kind === "paragraph") {
    const whole = saysNothing(untouched);
    const text = whole ? changed.replace(new RegExp(` ?${STATUS_LABEL.source}`), "") : changed;
    const before = textOf(article, block);
    const sources = [...findSources(before), ...citation.sources];
    const amended = !isFullySourced(before) && (!whole || repeats(text, before));
    return put(article.exact, block, cite(text, { ...citation, sources }, amended));
  }
  const body = block.kind === "table" ? changed.replace(/^\s*\n|\n\s*$/gm, "") : changed;
  const line = sourceLineOf(article, block);
  if (line) {
    const before = textOf(article, line);
    return put(put(article.exact, line, cite(before, citation, !isFullySourced(before))), block, body);
  }
  const indent = /^[ \t>]*/.exec(block.depth > 0 ? body : "")?.[0] ?? "";
  return put(
    article.exact,
    block,
    `${body}\n\n${indent}${cite("", citation, true)}${article.lines[block.end]?.trim() ? "\n" : ""}`,
  );
}

/** A model may quote a whole block to change one word of it. */
function repeats(text: string, before: string): boolean {
  const wordsOf = (block: string): Set<string> =>
    new Set(
      stripSources(block)
        .normalize()
        .match(/\p{L}+/gu),
    );
  const old = wordsOf(before);
  return [...wordsOf(text)].filter((word) => old.has(word)).join("").length > COINCIDENCE_LETTERS;
}

function removeBlock(article: Article, block: Block): string {
  const next = article.blocks[article.blocks.indexOf(block) + 1];
  if (block.depth > 0 && (next?.depth ?? 0) > block.depth)
    throw new PlanFault("that list item has items below it. Remove those first");
  return removeRange(article, block);
}

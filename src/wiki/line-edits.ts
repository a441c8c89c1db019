// The two edits that put new words into an article. Code ends each block with its labels and sources.

import { escapeRegExp, type LineRange, lettersOf, oneLine, type Splice, spliceAll } from "../base/text.ts";
import { wordsOf } from "../text/words.ts";
import { type Article, type Block, parseArticle, rangeOf, textOf } from "./article.ts";
import { addToSection, findHeading, removeRanges } from "./article-edit.ts";
import { LINE_LEAD } from "./fingerprint.ts";
import { detailsOf, escapeMarks, inherit, type Kept, withKept } from "./notes.ts";
import {
  AMENDED,
  findLabels,
  findSources,
  type Labels,
  renderLabels,
  renderSources,
  type Source,
  STATUS_LABEL,
  stripLabels,
  stripSources,
} from "./sources.ts";
import { keepTidy, tidyCode, tidyHeading, tidyTable, tidyText } from "./tidy.ts";

/** A bare cross-link has no sources. `kept` is what a paragraph must hold of its notes, whatever its text. */
export type Sourcing = { labels: Labels; sources: Source[]; kept?: Kept };
/** What a change to a block rests on. `wasCompiled` says whether all of a block's words came from its sources. */
export type Grounds = { citation: Sourcing; wasCompiled: (block: Block) => boolean };
export type Replacement = Grounds & { old: string; text: string };

/** An edit that cannot be made as it was asked for. The message says how to mend it. */
export class EditFault extends Error {}

const CURATED = "that text is curated, and no edit may touch it";
/** Above this many shared letters the old wording survives, so the block is labelled (amended). */
const COINCIDENCE_LETTERS = 20;
/** These say how sure the old words were, so they go when all of the words go. */
export const HEDGES: (keyof Labels)[] = ["planned", "unverified", "doubted", "unmerged", "to be replaced"];

/** With `amended`, words from no entry stay in the block, so that retracting its sources must not remove it. */
function cite(text: string, { labels, sources }: Sourcing, amended = false): string {
  const all = [...findSources(text), ...sources];
  const bare = stripSources(text).trimEnd();
  const present = findLabels(bare);
  const isNew = (name: string): boolean =>
    !(name in present) && !(STATUS_LABEL.test(`(${name})`) && STATUS_LABEL.test(bare));
  const added = renderLabels(Object.fromEntries(Object.entries(labels).filter(([name]) => isNew(name))));
  const tail = all.length > 0 ? [amended ? AMENDED : "", renderSources(all)] : [];
  return [bare, added, ...tail].filter(Boolean).join(" ");
}

export function applyAdd(article: Article, heading: string, text: string, citation: Sourcing): string {
  if (findHeading(article, heading)?.curated) throw new EditFault(CURATED);
  const { blocks } = parseArticle(text.trim());
  if (blocks.length === 0 || blocks.some(({ kind }) => kind === "heading" || kind === "html")) {
    throw new EditFault("the text must be sentences, list items, a table or a code block, with no heading or HTML");
  }
  const lines = blocks.flatMap((block, index) => {
    const inOneList = index === 0 || (block.kind === "paragraph" && blocks[index - 1]?.kind === "paragraph");
    return [...(inOneList ? [] : [""]), ...citedLines(block, citation)];
  });
  const after = addToSection(article, heading, lines);
  const sourced = (target: Article): number => target.blocks.filter((block) => block.sources.length > 0).length;
  const expected = citation.sources.length > 0 ? sourced(article) + blocks.length : 0;
  // An open code fence, in the text or at the end of the article, would swallow the sources.
  if (sourced(parseArticle(after)) < expected) throw new EditFault("a code fence is left open");
  return after;
}

function citedLines({ kind, depth, text }: Block, citation: Sourcing): string[] {
  if (kind !== "paragraph") {
    const tidy = kind === "table" ? tidyTable : tidyCode;
    return [...tidy(text).split("\n"), "", cite("", citation)];
  }
  const lead = depth > 0 ? (LINE_LEAD.exec(text)?.[0] ?? "").replace(/[*+]/, "-") : "- ";
  return [lead + cite(withKept(tidyText(oneLine(text.replace(LINE_LEAD, ""))), citation.kept), citation)];
}

/** The one block that holds `old`, which an edit may touch, and the pattern that finds `old` in it. */
function findBlock(article: Article, old: string): { block: Block; pattern: RegExp } {
  const wanted = stripSources(old).trim().replace(LINE_LEAD, "");
  if (!wanted) throw new EditFault("`old` is empty");
  // A formatter may have wrapped the line, and an editor may have saved its accents decomposed.
  const forms = [wanted, wanted.normalize("NFD")].map((form) => form.split(/\s+/).map(escapeRegExp).join("\\s+"));
  const pattern = new RegExp(forms.join("|"), "g");
  const holders = article.blocks.flatMap((each) => (stripSources(each.text).match(pattern) ?? []).map(() => each));
  const [block] = holders;
  if (!block) {
    throw new EditFault("`old` was not found within one paragraph, list item, table or code block. Copy it exactly");
  }
  if (holders.length > 1) {
    throw new EditFault(`\`old\` occurs ${holders.length} times. Give enough text to name one place`);
  }
  if (block.curated) throw new EditFault(CURATED);
  if (block.kind === "html") throw new EditFault("`old` is inside HTML, which only a person may edit");
  return { block, pattern };
}

export function applyReplace(article: Article, replacement: Replacement): string {
  const { old, text } = replacement;
  const { block, pattern } = findBlock(article, old);
  const quotesLead = stripSources(old).trim().replace(LINE_LEAD, "") !== old.trim();
  const given = quotesLead ? text.replace(LINE_LEAD, "") : text;
  const inline = block.kind === "paragraph" || block.kind === "heading";
  if (inline && parseArticle(given).blocks.length > 1) {
    throw new EditFault("`text` must be one paragraph. Use `add` for more");
  }
  const changed = inline
    ? stripSources(block.text).replace(pattern, () => oneLine(given))
    : block.text.replace(pattern, () => given);
  if (inline && saysNothing(changed)) return removeBlock(article, block);

  const untouched = stripSources(block.text).replace(pattern, "");
  const after = spliceAll(article.exact, rewriteBlock(article, block, changed, replacement, saysNothing(untouched)));
  if (shapeOf(parseArticle(after)) !== shapeOf(article)) {
    throw new EditFault("`text` would break the block that it is in");
  }
  return after;
}

function saysNothing(text: string): boolean {
  return !lettersOf(detailsOf(` ${stripLabels(text.replace(LINE_LEAD, "")).trim()}`).claim);
}

function shapeOf({ blocks }: Article): string {
  return blocks.map(({ kind, depth }) => kind + depth).join();
}

const put = ({ start, end }: LineRange, text: string): Splice => ({ start, end, lines: text.split("\n") });

const tidyHeadingLine = (line: string): string => line.replace(/(?<=^#+ ).*/, tidyHeading);

/** `changed` is the block's new text, without sources. `whole`: it leaves none of the block's words. */
function rewriteBlock(article: Article, block: Block, changed: string, grounds: Grounds, whole = false): Splice[] {
  if (block.kind === "heading") return [put(block, keepTidy(tidyHeadingLine, block.text, changed))];
  if (block.kind === "paragraph") {
    return [rewriteProse(block, keepTidy(tidyText, stripSources(block.text), changed), whole, grounds)];
  }
  return rewriteTableOrCode(article, block, changed, grounds);
}

function rewriteProse(block: Block, changed: string, whole: boolean, { citation, wasCompiled }: Grounds): Splice {
  const text = whole ? stripLabels(changed, HEDGES) : changed;
  const amended = !wasCompiled(block) && (!whole || repeats(text, block.words));
  const kept = whole ? inherit(citation.kept, block.words) : citation.kept;
  const sources = [...block.sources, ...citation.sources];
  return put(block, cite(withKept(text, kept), { ...citation, sources }, amended));
}

function rewriteTableOrCode(article: Article, block: Block, changed: string, grounds: Grounds): Splice[] {
  const { citation, wasCompiled } = grounds;
  const body =
    block.kind === "table" ? keepTidy(tidyTable, block.text, changed.replace(/^\s*\n|\n\s*$/gm, "")) : changed;
  const { sourceLine } = block;
  if (sourceLine) {
    return [put(block, body), put(sourceLine, cite(textOf(article, sourceLine), citation, !wasCompiled(block)))];
  }
  const tail = cite("", citation, true);
  if (!tail) return [put(block, body)];
  const indent = block.depth > 0 ? /^[ \t>]*/.exec(body)?.[0] : "";
  const gapBelow = article.lines[block.end]?.trim() ? "\n" : "";
  return [put(block, `${body}\n\n${indent}${tail}${gapBelow}`)];
}

/** A model may quote a whole block to change one word of it. */
function repeats(text: string, before: string): boolean {
  const old = new Set(wordsOf(before));
  const shared = new Set(wordsOf(text).filter((word) => old.has(word)));
  return [...shared].join("").length > COINCIDENCE_LETTERS;
}

function removeBlock(article: Article, block: Block): string {
  if (block.children.some(({ depth }) => depth > block.depth)) {
    throw new EditFault("that list item has items below it. Remove those first");
  }
  const table = block.kind === "row" && block.parent;
  if (!table) return removeRanges(article, [rangeOf(block)]);
  const rest = table.text.split("\n").toSpliced(block.start - table.start, 1);
  return spliceAll(article.exact, [put(table, keepTidy(tidyTable, table.text, rest.join("\n")))]);
}

// The edits that correct an article without new prose: doubt a line, retire one, or change a name.

/** For a correction that comes from no note: each block keeps the sources that it has. */
const NO_NOTE: Grounds = { citation: { labels: {}, sources: [] }, wasCompiled: ({ labels }) => !("amended" in labels) };
const LABEL_WITH_VALUE = /(\((?:doubted|unmerged):(?:[^()]|\([^()]*\))*\))/;
const CODE_SPAN = /(`+)[^`]+\1/g;

/** Labels the block that holds `old`: as doubted, or for a planned change as to be replaced. It keeps its first reason. */
export function applyDoubt(article: Article, old: string, reason: string, grounds = NO_NOTE): string {
  const { block } = findBlock(article, old);
  if (block.kind === "heading") throw new EditFault("`old` is in a heading. Name a line below it");
  if (!oneLine(reason)) throw new EditFault("give the reason for the doubt");
  const isPlanned = "planned" in grounds.citation.labels;
  const labels = isPlanned ? { "to be replaced": "" } : { doubted: tidyText(escapeMarks(oneLine(reason))) };
  const citation = { sources: grounds.citation.sources, labels };
  return spliceAll(article.exact, rewriteBlock(article, block, stripSources(block.text), { ...grounds, citation }));
}

/** Gives the line that holds `old` the symptoms of its grounds. Its words and labels stay. */
export function applySymptoms(article: Article, old: string, { citation, wasCompiled }: Grounds): string {
  const { block } = findBlock(article, old);
  const symptoms = citation.kept?.symptoms ?? [];
  if (block.kind !== "paragraph") throw new EditFault("`old` must be in a paragraph or a list item");
  if (symptoms.length === 0) throw new EditFault("its notes have no symptom. Skip them");
  const gained = { sources: citation.sources, labels: {}, kept: { symptoms, files: [], origins: [] } };
  return spliceAll(
    article.exact,
    rewriteBlock(article, block, stripSources(block.text), { citation: gained, wasCompiled }),
  );
}

/** Removes the block that holds `old`; of a table, only that row. */
export function applyRetire(article: Article, old: string): string {
  const { block, pattern } = findBlock(article, old);
  const rows = block.children.slice(1);
  const statement = block.kind === "table" ? rows.find(({ text }) => text.search(pattern) >= 0) : block;
  if (!statement || statement.heading) throw new EditFault("`old` must lie in one line below a heading or table head");
  return removeBlock(article, statement);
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

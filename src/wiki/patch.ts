// A change to an article as small edits of its blocks, which can be made on any later version of it.

import { diffArrays } from "diff";
import { appendLines, spliceAll, spliceLines } from "../base/text.ts";
import type { Article, Block } from "./article.ts";
import { parseArticle, rangeOf, textOf } from "./article.ts";
import { addToSection } from "./article-edit.ts";
import { merge } from "./merge.ts";
import { removeRanges } from "./removal.ts";
import type { Source } from "./sources.ts";
import { AMENDED, findSources, renderSources, stripSources } from "./sources.ts";
import { wordingOf } from "./wording.ts";

/** `old` and `text` are whole blocks, with their sources. An edit with no `old` adds, and one with no `text` removes. */
export type BlockEdit = { heading?: string; old?: string; text?: string };
/** `failed` are the edits whose old text is gone. */
export type Patched = { text: string; failed: BlockEdit[] };

type Piece = { block: Block; text: string; key: string };

function piecesOf(article: Article): Piece[] {
  return article.blocks
    .filter(({ heading }) => !heading)
    .map((block) => {
      const text = textOf(article, rangeOf(block));
      return { block, text, key: keyOf(text) };
    });
}

/** Where a source's link leads does not count, as logs and articles may move. */
function keyOf(text: string): string {
  return `${wordingOf(stripSources(text))} ${findSources(text).map(({ id }) => id)}`;
}

export function diffBlocks(before: string, after: string): BlockEdit[] {
  const [old, now] = [piecesOf(parseArticle(before)), piecesOf(parseArticle(after))];
  const edits: BlockEdit[] = [];
  let removed: Piece[] = [];
  const takeRemoved = (): BlockEdit[] => removed.splice(0).map(({ text }) => ({ old: text }));
  for (const part of diffArrays(old, now, { comparator: (a, b) => a.key === b.key })) {
    if (part.removed) removed = [...part.value];
    else edits.push(...(part.added ? pairUp(removed, part.value) : []), ...takeRemoved());
  }
  return [...edits, ...takeRemoved()];
}

/** Each removed block is taken to have become the added one that is most like it. It empties `removed` of those. */
function pairUp(removed: Piece[], added: Piece[]): BlockEdit[] {
  const wordsOf = ({ text }: Piece): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const olds = new Map<Piece, Piece>();
  for (const old of [...removed]) {
    const known = new Set(wordsOf(old));
    const likeness = (piece: Piece): number => wordsOf(piece).filter((word) => known.has(word)).length;
    const free = added.filter((piece) => !olds.has(piece) && piece.block.kind === old.block.kind);
    const [best] = free.sort((a, b) => likeness(b) - likeness(a));
    if (!best) continue;
    olds.set(best, old);
    removed.splice(removed.indexOf(old), 1);
  }
  return added.map((piece) => ({ heading: piece.block.section.at(-1), old: olds.get(piece)?.text, text: piece.text }));
}

/** The entries that an edit cites, and that the block did not cite before. */
export function newlyCited({ old = "", text = "" }: BlockEdit): string[] {
  const earlier = findSources(old).map(({ id }) => id);
  return findSources(text).flatMap(({ id }) => (earlier.includes(id) ? [] : id));
}

/** Makes on `current` the edits that were made on `base`. One that has been made already changes nothing. */
export function applyEdits(base: string, current: string, edits: BlockEdit[]): Patched {
  const theirs = base === current ? [] : diffBlocks(base, current);
  const patched: Patched = { text: current, failed: [] };
  for (const edit of edits) {
    const text = applyEdit(parseArticle(patched.text), edit, theirs);
    if (text === undefined) patched.failed.push(edit);
    else patched.text = text;
  }
  return patched;
}

function applyEdit(article: Article, edit: BlockEdit, theirs: BlockEdit[]): string | undefined {
  const pieces = piecesOf(article);
  const find = (wanted?: string): Piece | undefined => pieces.find(({ key }) => wanted && key === keyOf(wanted));
  const { heading, old, text } = edit;
  const standing = find(old);
  if (standing?.block.curated) return undefined;
  if (text === undefined) return standing ? removeRanges(article, [rangeOf(standing.block)]) : article.exact;
  if (standing) return putIn(article, standing, text);
  if (find(text)) return article.exact;
  if (old === undefined) return addBlock(article, pieces, heading, text);

  const reworded = find(theirs.find((other) => other.old === old)?.text);
  const merged = reworded && !reworded.block.curated && mergeWords(old, reworded.text, text);
  return merged ? putIn(article, reworded, merged) : undefined;
}

function putIn({ exact }: Article, { block }: Piece, text: string): string {
  return spliceAll(exact, [{ ...rangeOf(block), lines: text.split("\n") }]);
}

function addBlock(article: Article, pieces: Piece[], heading: string | undefined, text: string): string {
  const [added] = parseArticle(text).blocks;
  // Two people may learn the same thing. It then stands once, with both sources.
  const twin = pieces.find(({ block }) => added && !block.curated && wordingOf(block.words) === wordingOf(added.words));
  const merged =
    twin && twin.block.sources.length > 0 && mergeWords(twin.text, twin.text, twin.text, findSources(text));
  if (merged) return putIn(article, twin, merged);
  if (heading === undefined) return appendLines(article.exact, ["", ...text.split("\n")]);
  return addToSection(article, heading, text.split("\n"));
}

/** Two changes to one block, where they change different words. It keeps the sources of both. */
function mergeWords(old: string, theirs: string, mine: string, more: Source[] = []): string | undefined {
  const asLines = (text: string): string => stripSources(text).replaceAll("\n", "\0").replace(/ |$/g, "$&\n");
  const words = merge(asLines(old), asLines(theirs), asLines(mine))?.replaceAll("\n", "").replaceAll("\0", "\n");
  const sources = [...findSources(theirs), ...findSources(mine), ...more];
  if (words === undefined || sources.length === 0) return words;
  const amended = [theirs, mine].some((text) => text.includes(AMENDED)) ? `${AMENDED} ` : "";
  return `${words}${words.endsWith("\n") ? "" : " "}${amended}${renderSources(sources)}`;
}

/** The frontmatter and the title. */
export function headOf(text: string): string {
  const first = parseArticle(text).blocks.find(({ heading }) => heading?.level !== 1);
  return `${spliceLines(text, first?.start ?? Infinity, Infinity, []).trimEnd()}\n`;
}

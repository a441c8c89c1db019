// Making the edits of blocks on another version of their article.

import { appendLines, overlaps, spliceAll, spliceLines } from "../base/text.ts";
import { type Article, parseArticle, rangeOf } from "../wiki/article.ts";
import { addToSection, removeRanges } from "../wiki/article-edit.ts";
import { wordingOf } from "../wiki/fingerprint.ts";
import { AMENDED, findSources, renderSources, type Source, stripSources } from "../wiki/sources.ts";
import { merge } from "./merge.ts";
import { type BlockEdit, diffBlocks, keyOf, type Piece, piecesOf, sectionOf } from "./patch.ts";

/** `failed` are the edits whose old text is gone. */
export type Patched = { text: string; failed: BlockEdit[] };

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

/** The same words may stand in two sections, so the edit's own comes first. */
function findPiece(pieces: Piece[], edit: BlockEdit, wanted: string | undefined): Piece | undefined {
  const key = wanted && keyOf(wanted);
  const alike = pieces.filter((piece) => piece.key === key);
  return alike.find(({ block }) => sectionOf(block) === sectionOf(edit)) ?? alike[0];
}

function applyEdit(article: Article, edit: BlockEdit, theirs: BlockEdit[]): string | undefined {
  const pieces = piecesOf(article);
  const { old, text } = edit;
  if (old === undefined) return addBlock(article, pieces, edit, theirs);
  const standing = findPiece(pieces, edit, old);
  const reworded = findPiece(pieces, edit, theirs.find((other) => other.old === old)?.text);
  if ((standing ?? reworded)?.block.curated) return undefined;
  if (standing)
    return text === undefined ? removeRanges(article, [rangeOf(standing.block)]) : putIn(article, standing, text);
  if (text === undefined) return reworded ? undefined : article.exact;
  if (findPiece(pieces, edit, text)) return article.exact;
  const merged = reworded && mergeWords(old, reworded.text, text);
  return merged ? putIn(article, reworded, merged) : undefined;
}

function putIn({ exact }: Article, { block }: Piece, text: string): string {
  return spliceAll(exact, [{ ...rangeOf(block), lines: text.split("\n") }]);
}

function addBlock(article: Article, pieces: Piece[], edit: BlockEdit, theirs: BlockEdit[]): string {
  const { text = "", section, depth } = edit;
  const open = pieces.filter(({ block }) => !block.curated);
  const inSection = open.filter(({ block }) => sectionOf(block) === sectionOf(edit));
  if (findPiece(inSection.length > 0 ? inSection : pieces, edit, text)) return article.exact;

  // Two people may learn the same thing. It then stands once, with both sources.
  const wording = wordingOf(stripSources(text));
  const twin = inSection.find(
    (piece) => piece.block.sources.length > 0 && wordingOf(stripSources(piece.text)) === wording,
  );
  if (twin) return putIn(article, twin, mergeWords(twin.text, twin.text, twin.text, findSources(text)) ?? twin.text);

  const above = findPiece(open, edit, theirs.find(({ old }) => old && old === edit.above)?.text ?? edit.above);
  const below = above ? undefined : findPiece(open, edit, edit.below);
  if (below) return insertBlock(article, below.block.start, text, depth);
  const last = above ? lastToPass(pieces, above, depth, theirs) : inSection.at(-1);
  if (last) return insertBlock(article, rangeOf(last.block).end, text, depth);
  const heading = section.at(-1);
  const lines = text.split("\n");
  return heading === undefined ? appendLines(article.exact, ["", ...lines]) : addToSection(article, heading, lines);
}

/** A new block goes past what is nested in the one above it, and past what others have added there. */
function lastToPass(pieces: Piece[], above: Piece, depth: number, theirs: BlockEdit[]): Piece {
  const added = new Set(theirs.flatMap(({ old, text }) => (old === undefined ? text : [])));
  let last = above;
  for (const next of pieces.slice(pieces.indexOf(above) + 1)) {
    const isNested = depth > 0 && next.block.depth > depth;
    if (next.above === undefined || !(isNested || (added.has(next.text) && next.block.depth >= depth))) break;
    last = next;
  }
  return last;
}

/** An item joins the list that it touches. Anything else is set apart by blank lines. */
function insertBlock({ exact, lines, blocks }: Article, at: number, text: string, depth: number): string {
  const gapTo = (index: number): string[] => {
    const neighbour = blocks.find((block) => overlaps([rangeOf(block)], { start: index, end: index + 1 }));
    return !lines[index]?.trim() || (depth > 0 && (neighbour?.depth ?? 0) > 0) ? [] : [""];
  };
  return spliceLines(exact, at, at, [...gapTo(at - 1), ...text.split("\n"), ...gapTo(at)]);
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

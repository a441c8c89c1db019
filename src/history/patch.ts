// A change to an article as small edits of its blocks, which can be made on any later version of it.

import { diffArrays } from "diff";
import { spliceLines } from "../base/text.ts";
import { type Article, type Block, parseArticle, rangeOf, textOf } from "../wiki/article.ts";
import { wordingOf } from "../wiki/fingerprint.ts";
import { findSources, stripSources } from "../wiki/sources.ts";

/**
 * `old` and `text` are whole blocks, with their sources. An edit with no `old` adds, and one with no `text` removes.
 * An added block goes after the block `above` or else before the block `below`, which stood beside it in its `section`.
 */
export type BlockEdit = {
  old?: string;
  text?: string;
  section: string[];
  depth: number;
  above?: string;
  below?: string;
};

export type Piece = { block: Block; text: string; key: string; above?: string; below?: string };

/** The title does not count, as two people may give a new article different ones. */
export const sectionOf = ({ section }: Pick<Block, "section">): string =>
  wordingOf(section.slice(1).join("/")).toLowerCase();

export function piecesOf(article: Article): Piece[] {
  const textAt = (index: number): string | undefined => {
    const block = article.blocks[index];
    return block && !block.heading ? textOf(article, rangeOf(block)) : undefined;
  };
  return article.blocks.flatMap((block, index) => {
    const text = textAt(index);
    return text === undefined
      ? []
      : { block, text, key: keyOf(text), above: textAt(index - 1), below: textAt(index + 1) };
  });
}

function placeOf({ block: { section, depth }, above, below }: Piece): Omit<BlockEdit, "old" | "text"> {
  return { section, depth, above, below };
}

/** Where a source's link leads does not count, as logs and articles may move. */
export function keyOf(text: string): string {
  return `${wordingOf(stripSources(text))} ${findSources(text).map(({ id }) => id)}`;
}

export function diffBlocks(before: string, after: string): BlockEdit[] {
  const [old, now] = [piecesOf(parseArticle(before)), piecesOf(parseArticle(after))];
  const edits: BlockEdit[] = [];
  let removed: Piece[] = [];
  const takeRemoved = (): BlockEdit[] => removed.splice(0).map((piece) => ({ ...placeOf(piece), old: piece.text }));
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
  return added.map((piece) => ({ ...placeOf(piece), old: olds.get(piece)?.text, text: piece.text }));
}

/** The entries that an edit cites, and that the block did not cite before. */
export function newlyCited({ old = "", text = "" }: BlockEdit): string[] {
  const earlier = findSources(old).map(({ id }) => id);
  return findSources(text).flatMap(({ id }) => (earlier.includes(id) ? [] : id));
}

/** The frontmatter and the title. */
export function headOf(text: string): string {
  const first = parseArticle(text).blocks.find(({ heading }) => heading?.level !== 1);
  return `${spliceLines(text, first?.start ?? Infinity, Infinity, []).trimEnd()}\n`;
}

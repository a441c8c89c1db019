// Articles as rows of pieces, and which piece of one version is which piece of another.

import { groupBy, remembering } from "../base/lists.ts";
import type { LineRange } from "../base/text.ts";
import { wordsOf } from "../text/words.ts";
import { type Article, type Block, parseArticle, rangeOf, textOf } from "../wiki/article.ts";
import { wordingOf } from "../wiki/fingerprint.ts";
import { splitFrontmatter } from "../wiki/frontmatter.ts";
import { isRelative, replaceTargets } from "../wiki/links.ts";
import { findSources, stripLabels, stripSources } from "../wiki/sources.ts";

/** The changes lead from `base` to `mine`, and are to be made on `theirs`. */
export type Side = "base" | "mine" | "theirs";
/** One piece, in each version that has it. */
export type Track = Partial<Record<Side, Piece>>;

export type Versions = Record<Side, Piece[]>;

/** A block with its sources, the frontmatter, or any other line that is not blank. */
export type Piece = LineRange & {
  side: Side;
  track: Track;
  file: string;
  kind: Block["kind"] | "frontmatter" | "line";
  depth: number;
  /** Of a heading. The frontmatter counts as one of level 0. */
  level?: number;
  curated: boolean;
  text: string;
  /** What it says, whatever a formatter or a move has done to it: without labels and sources, and with them. */
  words: string;
  key: string;
  /** The ids of its sources. */
  ids: string[];
  /** The headings that it stands under, outermost first. */
  under: Piece[];
  next?: Piece;
};

export const isHeading = (piece: Piece): boolean => piece.level !== undefined;

export const isCited = ({ ids }: Piece): boolean => ids.length > 0;
export const pieceOf = ({ base, mine, theirs }: Track): Piece => (mine ?? base ?? theirs) as Piece;
export const tracksOf = ({ base, mine }: Versions): Track[] => [
  ...new Set([...mine, ...base].map(({ track }) => track)),
];

/** A replay meets the same versions of an article again and again, and they have most of their pieces in common. */
const describeOnce = remembering(describe, 20_000);
const readOnce = remembering((exact) => {
  const article = parseArticle(exact);
  return shapesOf(article).map((shape) => {
    const text = textOf(article, shape);
    return { ...shape, ...describeOnce(text), text };
  });
}, 500);

export function readPieces(side: Side, file: string, exact: string | null): Piece[] {
  const pieces: Piece[] = [];
  let open: Piece[] = [];
  for (const shape of readOnce(exact ?? "")) {
    const { level } = shape;
    if (level !== undefined) open = open.filter((heading) => (heading.level ?? 0) < level);
    const piece: Piece = { ...shape, side, track: {}, file, under: open };
    piece.track[side] = piece;
    const last = pieces.at(-1);
    if (last) last.next = piece;
    if (isHeading(piece)) open = [...open, piece];
    pieces.push(piece);
  }
  return pieces;
}

type Shape = Pick<Piece, "start" | "end" | "kind" | "depth" | "level" | "curated">;

function shapesOf({ lines, blocks }: Article): Shape[] {
  const { bodyLine } = splitFrontmatter(lines.join("\n"));
  const plain = { depth: 0, curated: false };
  const shapes: Shape[] = bodyLine > 0 ? [{ ...plain, start: 0, end: bodyLine, kind: "frontmatter", level: 0 }] : [];
  const blockAt = new Map(blocks.map((block) => [block.start, block]));
  for (const [start, line] of lines.entries()) {
    if (!line.trim() || start < (shapes.at(-1)?.end ?? 0)) continue;
    const block = blockAt.get(start);
    if (!block) shapes.push({ ...plain, start, end: start + 1, kind: "line" });
    else {
      const { kind, depth, curated, heading } = block;
      shapes.push({ ...rangeOf(block), kind, depth, curated, level: heading?.level });
    }
  }
  return shapes;
}

/** Where a link leads does not count, as pages move. But a wikilink may be all that a line with no source says. */
function describe(text: string): Pick<Piece, "words" | "key" | "ids"> {
  const ids = findSources(text).map(({ id }) => id);
  const bare = replaceTargets(stripSources(text), (target, kind) =>
    (kind === "wiki" ? ids.length > 0 : isRelative(target)) ? "" : target,
  );
  return { words: wordingOf(stripLabels(bare)), key: `${wordingOf(bare)} ${ids}`, ids };
}

const isAlone = ({ track }: Piece): boolean => Object.keys(track).length === 1;
const mayJoin = (old: Piece, now: Piece): boolean => !old.track[now.side] && isAlone(now);

function join(old: Piece, now: Piece): void {
  old.track[now.side] = now;
  now.track = old.track;
}

/** Joins the free pieces that have one name, in their order. A piece with no name stays free. */
function joinBy(olds: Piece[], news: Piece[], nameOf: (piece: Piece) => string | false): void {
  const side = news[0]?.side;
  const named = groupBy(news.filter(isAlone).reverse(), nameOf);
  named.delete(false);
  for (const old of olds) {
    const now = side && !old.track[side] && named.get(nameOf(old))?.pop();
    if (now) join(old, now);
  }
}

/** The title does not count, as two people may give a new article different ones. */
function placeOf({ file, under }: Piece): string {
  return [file, ...under.filter(({ level = 0 }) => level > 1).map(({ words }) => words)].join("\n");
}

/** Joins the pieces that say the same, the nearest first. Only those that `mayHaveMoved` are sought in other places. */
export function joinSame(olds: Piece[], news: Piece[], mayHaveMoved: (piece: Piece) => boolean = () => true): void {
  const nameOf = (piece: Piece): string => `${isHeading(piece)} ${piece.key}`;
  joinBy(olds, news, (piece) => `${placeOf(piece)} ${piece.text}`);
  joinBy(olds, news, (piece) => `${placeOf(piece)} ${nameOf(piece)}`);
  const movable = olds.filter(mayHaveMoved);
  const statements = movable.filter((piece) => !isHeading(piece));
  joinBy(statements, news, (piece) => `${piece.file} ${nameOf(piece)}`);
  joinBy(statements, news, nameOf);
  joinHeadings(olds, news[0]?.side);
  joinBy(movable, news, (piece) => `${piece.file} ${nameOf(piece)}`);
  joinBy(movable, news, nameOf);
  joinBy(olds, news, (piece) => !isHeading(piece) && `${placeOf(piece)} ${piece.words}`);
  joinBy(olds, news, ({ file, level = 2 }) => level < 2 && `${file} ${level}`);
}

/** Many articles have a heading "Limits". The one that has moved is known by what stands under it. */
function joinHeadings(olds: Piece[], side: Side | undefined): void {
  for (const old of olds) {
    for (const now of (side && old.track[side]?.under) ?? []) {
      const heading = old.under.findLast(({ key }) => key === now.key);
      if (heading && mayJoin(heading, now)) join(heading, now);
    }
  }
}

/** How many places from its own a reworded piece is sought, which keeps the search linear. */
const REACH = 25;

/** Joins the free pieces that stand at one place or have the same sources, the most alike first. */
export function joinReworded(
  olds: Piece[],
  news: Piece[],
  accepts: (old: Piece, now: Piece, likeness: number) => boolean,
): void {
  const [oldSide, newSide] = [olds[0]?.side, news[0]?.side];
  if (!oldSide || !newSide) return;
  const isJoined = ({ track }: Piece): boolean => Boolean(track[oldSide] && track[newSide]);
  const byNeighbour = (pieces: Piece[]): Map<unknown, Piece[]> => {
    let last: Piece | undefined;
    const groups = groupBy(pieces, (piece) => {
      if (!isJoined(piece)) return last?.file === piece.file ? last.track : piece.file;
      last = piece;
      return undefined;
    });
    groups.delete(undefined);
    return groups;
  };
  const byNeighbourBelow = (pieces: Piece[]): Map<unknown, Piece[]> => byNeighbour(pieces.toReversed());
  const isFreeAndCited = (piece: Piece): boolean => isCited(piece) && !isJoined(piece);
  const bySource = (pieces: Piece[]): Map<unknown, Piece[]> =>
    groupBy(pieces.filter(isFreeAndCited), ({ ids }) => ids[0]);
  for (const group of [byNeighbour, byNeighbourBelow, bySource]) {
    const candidates = group(news);
    const pairs = [...group(olds)].flatMap(([at, own]) => pairsOf(own, candidates.get(at) ?? []));
    for (const { old, now, likeness } of pairs.sort((a, b) => b.likeness - a.likeness)) {
      const isAtItsPlace = old.depth === now.depth && old.under.at(-1)?.track === now.under.at(-1)?.track;
      const isNear = likeness >= ALIKE || (group !== bySource && isAtItsPlace);
      if (isNear && mayJoin(old, now) && accepts(old, now, likeness)) join(old, now);
    }
  }
}

/** Two texts with this share of their words in common are most likely one text, reworded. */
export const ALIKE = 0.5;

function pairsOf(olds: Piece[], news: Piece[]): { old: Piece; now: Piece; likeness: number }[] {
  const vocabularyOf = ({ text }: Piece): Set<string> => new Set(wordsOf(stripLabels(stripSources(text))));
  const candidates = news.map((now) => ({ now, words: vocabularyOf(now) }));
  return olds.flatMap((old, index) => {
    const own = [...vocabularyOf(old)];
    const near = candidates.slice(Math.max(0, index - REACH), index + REACH);
    return near
      .filter(({ now }) => now.kind === old.kind)
      .map(({ now, words }) => {
        const shared = own.filter((word) => words.has(word)).length;
        return { old, now, likeness: (2 * shared) / (own.length + words.size || 1) };
      });
  });
}

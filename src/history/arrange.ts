// Where each piece stands once two versions of some articles are merged, and the text that this makes.

import { diffArrays } from "diff";
import { groupBy } from "../base/lists.ts";
import { type Splice, spliceAll, toLf } from "../base/text.ts";
import { CLOSING_HEADING } from "../wiki/article-edit.ts";
import { isHeading, type Piece, pieceOf, type Side, type Track, type Versions } from "./pieces.ts";
import { textIn } from "./three-way.ts";

/** The pieces that stay, each with its text as it would read in the file named there. */
export type Staying = Map<Track, { file: string; text: string }>;
export type Placed = { track: Track; piece: Piece; text: string };
/** A link in the chain of a file's pieces. The first has no track. */
type Slot = { file: string; track: Track; next?: Slot };

/** The pieces that a side has put in another file, or in another order. */
function findMoved(base: Piece[], pieces: Piece[], side: Side): Set<Track> {
  const tracksOf = (own: Piece[] = []): Track[] =>
    own.map(({ track }) => track).filter((track) => track.base && track.base.file === track[side]?.file);
  const moved = new Set(base.map(({ track }) => track).filter((track) => track[side]));
  const now = groupBy(pieces, ({ file }) => file);
  for (const [file, old] of groupBy(base, (piece) => piece.file)) {
    const unmoved = diffArrays(tracksOf(old), tracksOf(now.get(file))).filter((part) => !part.added && !part.removed);
    for (const track of unmoved.flatMap(({ value }) => value)) moved.delete(track);
  }
  return moved;
}

/** The pieces that I have moved and they have not, and those that they have moved. */
export type Moves = Record<"mine" | "theirs", Set<Track>>;

export function findMoves(pieces: Versions): Moves {
  const theirs = findMoved(pieces.base, pieces.theirs, "theirs");
  const mine = [...findMoved(pieces.base, pieces.mine, "mine")].filter((track) => !theirs.has(track));
  return { mine: new Set(mine), theirs };
}

/** Each file's pieces in order: theirs as they stand, and those that I add or move after the piece above them. */
export function arrange(pieces: Versions, outcome: Staying, moves: Moves): Map<string, Placed[]> {
  const tops = new Map<string, Slot>();
  const slots = new Map<Track, Slot>();
  const topOf = (file: string): Slot => tops.get(file) ?? (tops.set(file, { file, track: {} }).get(file) as Slot);
  const put = (track: Track, above: Slot): Slot => {
    above.next = { file: above.file, track, next: above.next };
    slots.set(track, above.next);
    return above.next;
  };

  const followers = findFollowers(pieces.theirs, outcome, moves);
  for (const [file, own] of groupBy(pieces.theirs, (piece) => piece.file)) {
    const staying = own.filter(({ track }) => !moves.mine.has(track) && !followers.has(track));
    staying.reduce((above, { track }) => put(track, above), topOf(file));
  }
  for (const own of groupBy(pieces.mine, ({ file }) => file).values()) {
    for (const [index, piece] of own.entries()) {
      if (slots.has(piece.track) || !outcome.has(piece.track)) continue;
      put(piece.track, goPast(piece, findAnchor(own, index, slots, moves) ?? topOf(piece.file)));
    }
  }
  for (const [track, above] of followers) put(track, slots.get(above) ?? topOf(pieceOf(above).file));
  return new Map([...tops].map(([file, top]) => [file, listFrom(top, outcome)]));
}

/** What they have added under a heading goes where I move that heading. Each comes with the piece that it follows. */
function findFollowers(theirs: Piece[], outcome: Staying, moves: Moves): Map<Track, Track> {
  const followers = new Map<Track, Track>();
  const isLeaving = (track: Track): boolean => moves.mine.has(track) || followers.has(track);
  let leader: Track | undefined;
  for (const { track, under } of theirs) {
    const heading = under.findLast((each) => each.track.mine || !each.track.base);
    const goesAlong = heading && isLeaving(heading.track) && !track.mine && outcome.has(track);
    if (goesAlong && leader) followers.set(track, leader);
    if (isLeaving(track)) leader = track;
  }
  return followers;
}

function goPast(piece: Piece, anchor: Slot): Slot {
  let above = anchor;
  while (above.next && goesPast(piece, above.track, above.next.track)) above = above.next;
  return above;
}

/** The nearest piece above that still stands under the same heading. */
function findAnchor(own: Piece[], index: number, slots: Map<Track, Slot>, moves: Moves): Slot | undefined {
  const piece = own[index] as Piece;
  const heading = piece.under.at(-1)?.track;
  const hasLeft = (track: Track): boolean => {
    if (!heading || !slots.has(heading) || track === heading || !track.theirs || moves.mine.has(track)) return false;
    const under = isHeading(piece) ? track.theirs.under : track.theirs.under.slice(-1);
    return heading.theirs ? !under.some((each) => each.track === heading) : moves.theirs.has(track);
  };
  for (let at = index - 1; at >= 0; at--) {
    const { track } = own[at] as Piece;
    if (slots.has(track) && !hasLeft(track)) return slots.get(track);
  }
  return undefined;
}

/** A piece goes past what others have added at its place, and never into curated text. A heading ends no section early. */
function goesPast(piece: Piece, above: Track, { base, mine, theirs }: Track): boolean {
  if (!theirs || piece.level === 0) return false;
  if (theirs.curated && above.theirs?.curated && !piece.curated) return true;
  if (theirs.level === 0) return true;
  if (piece.level === undefined) return !mine && !isHeading(theirs) && (Boolean(base) || theirs.depth >= piece.depth);
  if (theirs.level === undefined) return piece.level > 1 && !mine?.under.includes(piece);
  return !mine && piece.level > 1 && theirs.level >= piece.level && !CLOSING_HEADING.test(theirs.words);
}

function listFrom(top: Slot, outcome: Staying): Placed[] {
  const placed: Placed[] = [];
  for (let slot = top.next; slot; slot = slot.next) {
    const [result, piece] = [outcome.get(slot.track), slot.track.theirs ?? slot.track.mine];
    if (result && piece) placed.push({ track: slot.track, piece, text: textIn(result, top.file) });
  }
  return placed;
}

const BULLET = /^(\s*)([-*+]) /;
const ITEM = /^\s*(?:[-*+]|\d+[.)])\s/;

/** `current` with these pieces in place of its own. What stays keeps its bytes. */
export function renderPieces(file: string, current: string, pieces: Placed[]): string {
  const old = toLf(current).split("\n");
  const placed = withTheirBullets(pieces);
  const splices: Splice[] = [];
  let pending: string[] = [];
  let from = 0;
  for (const [index, each] of placed.entries()) {
    const { theirs } = each.track;
    const above = placed[index - 1];
    pending.push(...Array<string>(above ? gapBetween(above, each) : 0).fill(""));
    if (theirs?.file !== file || theirs.text !== each.text || theirs.start < from) {
      pending.push(...each.text.split("\n"));
      continue;
    }
    const between = old.slice(from, theirs.start);
    const isBlank = [...between, ...pending].every((line) => !line.trim());
    const isKept = isBlank && (!above || between.length === pending.length);
    if (!isKept) splices.push({ start: from, end: theirs.start, lines: pending });
    [pending, from] = [[], theirs.end];
  }
  const end = Math.max(from, old.findLastIndex((line) => line.trim() !== "") + 1);
  return spliceAll(current, [...splices, { start: from, end, lines: pending }]);
}

/** A new item gets the marker of their nearest one, as another would open a new list. */
function withTheirBullets(placed: Placed[]): Placed[] {
  const bulletOf = ({ track }: Placed): string | undefined => BULLET.exec(track.theirs?.text ?? "")?.[2];
  let bullet = placed.map(bulletOf).find(Boolean);
  return placed.map((each) => {
    bullet = bulletOf(each) ?? bullet;
    const isNew = !each.track.theirs && each.piece.depth > 0;
    return isNew && bullet ? { ...each, text: each.text.replace(BULLET, `$1${bullet} `) } : each;
  });
}

/** The number of blank lines: as in a version that has the two side by side, theirs first. */
function gapBetween(above: Placed, below: Placed): number {
  const gapAfter = (piece?: Piece): number | undefined => piece?.next && piece.next.start - piece.end;
  const standsFor = (piece: Piece | undefined, { track, text }: Placed): boolean =>
    piece?.track === track && ITEM.test(piece.text) === ITEM.test(text);
  const gapIn = (piece?: Piece): number | undefined =>
    standsFor(piece, above) && standsFor(piece?.next, below) ? gapAfter(piece) : undefined;
  const { base, theirs, mine } = above.track;
  const isSpacedOut = theirs?.next?.track === base?.next?.track && gapAfter(base) === 0 && gapAfter(theirs);
  const known = gapIn(theirs) ?? (isSpacedOut ? 1 : gapIn(mine));
  if (known !== undefined || !ITEM.test(below.text)) return known ?? 1;
  if (isHeading(above.piece)) return gapAfter(above.piece) ?? 1;
  return above.piece.depth > 0 ? 0 : 1;
}

// The one way to put changes on a later text. Articles are merged piece by piece, and all at once, so that text is
// followed from one file to another. Any other file is merged line by line.

import { type Change, foldChanges, isRealChange } from "../base/changes.ts";
import { escapeRegExp, spliceLines, toLf } from "../base/text.ts";
import { wordsOf } from "../text/words.ts";
import { describePage } from "../wiki/frontmatter.ts";
import { isDated } from "../wiki/layout.ts";
import { replaceTargets } from "../wiki/links.ts";
import { findSources } from "../wiki/sources.ts";
import { arrange, findMoves, renderPieces } from "./arrange.ts";
import { type Conflict, chooseStaying } from "./outcome.ts";
import {
  ALIKE,
  isCited,
  isHeading,
  joinReworded,
  joinSame,
  type Piece,
  pieceOf,
  readPieces,
  type Track,
  tracksOf,
  type Versions,
} from "./pieces.ts";
import { mergeLines } from "./three-way.ts";

/** Paths are as the changes give them. `articles` is asked only to find text that has moved. */
export type Onto = { read(file: string): string | null; articles(): string[] };
/** `old` and `text` are whole blocks, with their sources. An edit with no `old` adds, and one with no `text` removes. */
export type BlockEdit = { file: string; old?: string; text?: string };
export type Rebased = { changes: Change[]; conflicts: Conflict[] };

type Keep = (edit: BlockEdit) => boolean;

export function invert(changes: Change[]): Change[] {
  return changes.map(({ file, before, after }) => ({ file, before: after, after: before })).reverse();
}

/** The entries that an edit cites, and that the block did not cite before. */
export function newlyCited({ old = "", text = "" }: Omit<BlockEdit, "file">): string[] {
  const earlier = findSources(old).map(({ id }) => id);
  return findSources(text)
    .map(({ id }) => id)
    .filter((id) => !earlier.includes(id));
}

/** What the changes do to the words of articles. To move a block, or to change where its links lead, is no edit. */
export function blockEdits(changes: Change[]): BlockEdit[] {
  return editedTracks(changes).map(editOf);
}

export function editedTracks(changes: Change[]): Track[] {
  return tracksOf(readChanges(foldChanges(changes).filter(isArticle))).filter(isReworded);
}

const isReworded = (track: Track): boolean => track.base?.key !== track.mine?.key && !isHeading(pieceOf(track));

/**
 * An edit that is already made changes nothing. One that `keep` refuses is left out. Where one conflicts, their text
 * stands, and all the edits of the entries that it cites are left out.
 */
export function rebase(changes: Change[], onto: Onto, { keep = () => true }: { keep?: Keep } = {}): Rebased {
  const folded = foldChanges(changes).filter(isRealChange);
  const rebased = rebaseArticles(folded.filter(isArticle), onto, keep);
  for (const change of folded.filter((each) => !isArticle(each))) {
    const before = onto.read(change.file);
    const after = rebaseLines(change, before);
    if (after === undefined) rebased.conflicts.push({ file: change.file, entries: [] });
    else rebased.changes.push({ file: change.file, before, after });
  }
  return { ...rebased, changes: rebased.changes.filter(isRealChange) };
}

/** An article may have a date in its name, as a log has. It then differs from one by its sources. */
function isArticle({ file, before, after }: Change): boolean {
  const text = `${before}${after}`;
  if (!isDated(file)) return /\.md$/i.test(file);
  return findSources(text).length > 0 && !text.includes("<!-- cwm");
}

/** Line ends and a BOM aside. */
const same = (a: string | null, b: string | null): boolean =>
  a === null || b === null ? a === b : toLf(a) === toLf(b);

function rebaseLines({ before, after }: Change, current: string | null): string | null | undefined {
  if (current === before) return after;
  if (same(current, after)) return current;
  if (current === null) return undefined;
  const merged = mergeLines(before ?? "", current, after ?? "");
  return after === null && merged?.trim() === "" ? null : merged;
}

function rebaseArticles(given: Change[], onto: Onto, keep: Keep): Rebased {
  const texts = new Map(given.map(({ file }) => [file, onto.read(file)]));
  const changes = withTheirSummaries(given, texts);
  const versions = readChanges(changes);
  joinTheirs(versions, texts, onto);
  const deleted = new Set(versions.base.map(({ file }) => file).filter((file) => texts.get(file) === null));
  for (const { track } of versions.base) if (track.base && track.theirs) deleted.delete(track.base.file);

  const planned = new Map(changes.map((change) => [change.file, change]));
  const isKept = (track: Track): boolean => keep(editOf(track));
  const isUntouched = [...texts].every(([file, text]) => planned.get(file)?.before === text);
  if (isUntouched && tracksOf(versions).filter(isReworded).every(isKept)) return { changes, conflicts: [] };

  const moves = findMoves(versions);
  const { outcome, conflicts } = chooseStaying(versions, moves, deleted, isKept);
  const arranged = arrange(versions, outcome, moves);
  const textOf = (file: string, current: string | null): string | null => {
    const placed = arranged.get(file) ?? [];
    if (placed.length === 0) return current?.trim() === "" ? current : null;
    if (current !== null) return renderPieces(file, current, placed);
    // An article that I move keeps the line ends that they gave it.
    const model = texts.get(placed[0]?.track.theirs?.file ?? file) ?? planned.get(file)?.after ?? "";
    return spliceLines(model, 0, Infinity, renderPieces("", "", placed).split("\n").slice(0, -1));
  };
  return { changes: [...texts].map(([file, before]) => ({ file, before, after: textOf(file, before) })), conflicts };
}

/** To merge an article into another makes a paragraph of its summary, which they may have corrected or deleted. */
function withTheirSummaries(changes: Change[], texts: Map<string, string | null>): Change[] {
  const summaryOf = (text?: string | null): string => describePage({ path: "", text: toLf(text ?? "") }).summary ?? "";
  let updated = changes;
  for (const { file, before } of changes.filter(({ after }) => after === null)) {
    const [old, now] = [summaryOf(before), summaryOf(texts.get(file))];
    if (!old || old === now) continue;
    const paragraph = new RegExp(`^${escapeRegExp(old)}(?: \\(\\[.*)?$`, "m");
    updated = updated.map((change) =>
      paragraph.test(change.before ?? "")
        ? change
        : { ...change, after: change.after?.replace(paragraph, () => now) ?? null },
    );
  }
  return updated;
}

function editOf(track: Track): BlockEdit {
  return { file: pieceOf(track).file, old: track.base?.text, text: track.mine?.text };
}

function readChanges(changes: Change[]): Versions {
  const base = changes.flatMap(({ file, before }) => readPieces("base", file, before));
  const mine = changes.flatMap(({ file, after }) => readPieces("mine", file, after));
  joinSame(base, mine);
  joinReworded(base, mine, () => true);
  return { base, mine, theirs: [] };
}

/** Shorter texts with no source may well stand in two articles by chance. */
const TELLING_LENGTH = 12;

/** Reads their pieces, and finds mine among them. `texts` gains the articles that some have moved to. */
function joinTheirs(versions: Versions, texts: Map<string, string | null>, onto: Onto): void {
  const { base, mine } = versions;
  const written = mine.filter(({ track, key }) => track.base?.key !== key);
  const joinAll = (): void => {
    joinSame(base, versions.theirs);
    joinSame(written, versions.theirs, isCited);
    joinReworded(base, versions.theirs, (old, now, likeness) => likeness >= ALIKE && isSameLine(old, now));
  };
  versions.theirs = [...texts].flatMap(([file, text]) => readPieces("theirs", file, text));
  joinAll();

  const isTelling = (piece: Piece): boolean => (piece.level ?? 0) < 2 && piece.words.length >= TELLING_LENGTH;
  const missing = [...base.filter((piece) => isCited(piece) || isTelling(piece)), ...written.filter(isCited)].filter(
    ({ track }) => !track.theirs,
  );
  const known = versions.theirs.length;
  versions.theirs = versions.theirs.concat(findElsewhere(missing, texts, onto));
  if (versions.theirs.length > known) joinAll();

  joinReworded(base, versions.theirs, isSameLine);
  // A line of mine may have reached them before, and been reworded there.
  const hasMySources = (own: Piece, now: Piece): boolean => isCited(own) && own.ids.every((id) => now.ids.includes(id));
  joinReworded(mine, versions.theirs, (own, now, likeness) => likeness >= ALIKE && hasMySources(own, now));
}

/** A line that is reworded keeps a source, or loses them all. One with other sources is another line. */
function isSameLine(old: Piece, now: Piece): boolean {
  return !isCited(old) || !isCited(now) || old.ids.some((id) => now.ids.includes(id));
}

/** The pieces of the other articles that hold one of the missing. A source or a long word spares most the parser. */
function findElsewhere(missing: Piece[], texts: Map<string, string | null>, onto: Onto): Piece[] {
  if (missing.length === 0) return [];
  const longestWord = (text: string): string | undefined =>
    wordsOf(replaceTargets(text, () => "")).sort((a, b) => b.length - a.length)[0];
  const clues = new Set(missing.map(({ ids, text }) => ids[0] ?? longestWord(text)));
  const hasClue = new RegExp([...clues].map((clue = "") => escapeRegExp(clue)).join("|"), "i");
  const nameOf = ({ words, ids }: Piece): string => `${words} ${ids[0]}`;
  const names = new Set(missing.map(nameOf));
  return onto.articles().flatMap((file) => {
    const text = texts.has(file) ? null : onto.read(file);
    const pieces = text && hasClue.test(text) ? readPieces("theirs", file, text) : [];
    if (!pieces.some((piece) => names.has(nameOf(piece)))) return [];
    texts.set(file, text);
    return pieces;
  });
}

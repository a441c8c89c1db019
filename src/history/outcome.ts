// Which pieces stay, and with what text, once my edits are made on their version.

import { groupBy } from "../base/lists.ts";
import { AMENDED, findSources } from "../wiki/sources.ts";
import { editTriggers, triggersOf } from "../wiki/triggers.ts";
import type { Moves, Staying } from "./arrange.ts";
import { isCited, isHeading, type Piece, pieceOf, type Track, tracksOf, type Versions } from "./pieces.ts";
import { mergePiece, textIn, withSources } from "./three-way.ts";

/** A file with an edit that could not be made, and the entries that were left out for it. */
export type Conflict = { file: string; entries: string[] };

const CONFLICT = Symbol("conflict");
/** A piece's new text, or null where it goes. */
type Result = string | null | typeof CONFLICT;
type Edit = { track: Track; file: string; result: Result; entries: string[] };

/** `deleted` are the articles of which they have left nothing, under any name. */
export function chooseStaying(
  versions: Versions,
  moves: Moves,
  deleted: Set<string>,
  keep: (track: Track) => boolean,
): { outcome: Staying; conflicts: Conflict[] } {
  const all = tracksOf(versions)
    .filter(isEdit)
    .map((track): Edit => {
      const { base, mine, theirs } = track;
      const { file } = (!moves.mine.has(track) && theirs) || pieceOf(track);
      const entries = mine?.ids.filter((id) => !base?.ids.includes(id)) ?? [];
      return { track, file, entries, result: !base && deleted.has(file) ? CONFLICT : settle(track, file) };
    });
  const kept = all.filter(({ track }) => isHeading(pieceOf(track)) || keep(track));
  const { made, conflicts } = leaveOutConflicts(kept);

  const outcome: Staying = new Map(versions.theirs.map((piece) => [piece.track, piece]));
  const incomplete = new Set(all.filter((edit) => !made.has(edit)).map(({ file }) => file));
  for (const { track, file, result } of made) {
    // A new summary may tell of a line that is left out.
    if (track.mine?.level === 0 && incomplete.has(file)) continue;
    if (typeof result === "string") outcome.set(track, { file, text: result });
    else outcome.delete(track);
  }
  addHeadings(versions, moves, outcome, incomplete);
  removeHeadings(versions, moves, outcome, incomplete);
  mergeTriggers(outcome, incomplete);
  return { outcome, conflicts };
}

/** Whether a heading comes or goes is no edit of its own, but follows from what stands under it. */
function isEdit(track: Track): boolean {
  const { base, mine, theirs } = track;
  if (isHeading(pieceOf(track)) && !(base && mine && theirs)) return false;
  return base?.text !== mine?.text || base?.file !== mine?.file;
}

function settle({ base, mine, theirs }: Track, file: string): Result {
  if (!base) return mine ? add(mine, theirs, file) : null;
  if (!theirs) return mine && mine.key !== base.key ? CONFLICT : null;
  if (theirs.curated && !base.curated) {
    return mine && [base.key, theirs.key].includes(mine.key) ? textIn(theirs, file) : CONFLICT;
  }
  if (!mine) return remove(base, theirs);
  return (base.level === 0 ? mergeFrontmatter : mergePiece)(base, theirs, mine, file) ?? CONFLICT;
}

/** Where both have changed it, my triggers are left to `mergeTriggers`. */
function mergeFrontmatter(base: Piece, theirs: Piece, mine: Piece, file: string): string {
  const bare = (piece: Piece): Piece => ({
    ...piece,
    text: editTriggers(`${piece.text}\n`, triggersOf(piece.text)).trimEnd() || "---\n---",
  });
  const [old, own] = theirs.text === base.text ? [base, mine] : [bare(base), bare(mine)];
  // Of two new summaries theirs stands.
  return mergePiece(old, theirs, own, file) ?? theirs.text;
}

/** Triggers are merged as a set. Where an edit of mine is left out of a file, so are my new ones, which may tell of it. */
function mergeTriggers(outcome: Staying, incomplete: Set<string>): void {
  for (const [track, { file, text }] of outcome) {
    if (pieceOf(track).level !== 0) continue;
    const [old = [], own = [], other = []] = [track.base, track.mine, track.theirs].map((piece) =>
      triggersOf(piece?.text ?? ""),
    );
    const added = own.filter((phrase) => !old.includes(phrase) && !other.includes(phrase));
    const removed = old.filter((phrase) => !own.includes(phrase));
    const merged = incomplete.has(file) ? editTriggers(`${text}\n`, added) : editTriggers(`${text}\n`, removed, added);
    if (merged) outcome.set(track, { file, text: merged.slice(0, -1) });
    else outcome.delete(track);
  }
}

/** Two people may learn the same thing. It then stands once, with the sources of both. */
function add(mine: Piece, twin: Piece | undefined, file: string): Result {
  if (!twin) return mine.text;
  if (twin.curated || mine.ids.every((id) => twin.ids.includes(id))) return twin.text;
  const sources = findSources(`${twin.text} ${textIn(mine, file)}`);
  return withSources(isCited(twin) ? twin.text : `${twin.text} ${AMENDED}`, sources);
}

/** A line that another entry has confirmed since loses only its old sources. */
function remove(base: Piece, { text, words, depth, next }: Piece): Result {
  const hasNewItems = next && depth > 0 && next.depth > depth && !next.track.base;
  if (words !== base.words || hasNewItems) return CONFLICT;
  const others = findSources(text).filter(({ id }) => !base.ids.includes(id));
  if (others.length === 0) return null;
  return isCited(base) ? withSources(text, others) : CONFLICT;
}

/** An entry is taken whole or not at all. An edit may cite two entries, and to leave it out leaves both out. */
function leaveOutConflicts(edits: Edit[]): { made: Set<Edit>; conflicts: Conflict[] } {
  const citations = edits.flatMap((edit) => edit.entries.map((id) => ({ id, edit })));
  const byEntry = groupBy(citations, ({ id }) => id);
  const failed = new Set(edits.filter(({ result }) => result === CONFLICT));
  const named = new Map([...failed].map(({ file }): [string, string[]] => [file, []]));
  for (const { file, entries } of failed) {
    for (const id of entries.filter((each) => byEntry.has(each))) {
      named.set(file, [...(named.get(file) ?? []), id]);
      for (const { edit } of byEntry.get(id) ?? []) failed.add(edit);
      byEntry.delete(id);
    }
  }
  const made = new Set(edits.filter((edit) => !failed.has(edit)));
  return { made, conflicts: [...named].map(([file, entries]) => ({ file, entries })) };
}

/** A heading that they lack comes with the text that I put under it, unless they took it away from text that stays. */
function addHeadings({ base, mine }: Versions, moves: Moves, outcome: Staying, incomplete: Set<string>): void {
  const isEmptyHeading = (piece: Piece): boolean => isHeading(piece) && !piece.next?.under.includes(piece);
  const isMineToPlace = ({ track }: Piece): boolean => !track.theirs || (!!track.base && !moves.theirs.has(track));
  const staying = mine.filter(({ track }) => outcome.has(track));
  const outlived = new Set(staying.filter(({ track }) => track.theirs).flatMap(({ under }) => under));
  const needed = [
    ...staying.filter(isMineToPlace).flatMap(({ under }) => under),
    ...mine.filter((piece) => !piece.track.base && isEmptyHeading(piece)).flatMap((piece) => [...piece.under, piece]),
  ];
  // An article's first summary too may tell of a line that is left out.
  const oldFiles = new Set(base.map(({ file }) => file));
  const mayTell = ({ level, file, track }: Piece): boolean =>
    level === 0 && !track.base && oldFiles.has(file) && incomplete.has(file);
  for (const heading of needed.filter((each) => !mayTell(each))) {
    const { track } = heading;
    if (!track.theirs && !(track.base && outlived.has(heading))) outcome.set(track, heading);
  }
}

/** A heading that I remove stays for text that others have put under it, or that I could not remove. */
function removeHeadings({ mine, theirs }: Versions, moves: Moves, outcome: Staying, incomplete: Set<string>): void {
  const isRemoved = (piece: Piece): boolean => {
    const { base, mine: own } = piece.track;
    return isHeading(piece) && !!base && !own && (base.curated || !piece.curated);
  };
  const isTheirs = ({ track }: Piece): boolean => outcome.has(track) && (!track.mine || moves.theirs.has(track));
  // What stands under a heading that I move goes with it, and needs none of those above that one.
  const headingsOf = ({ under }: Piece): Piece[] =>
    under.slice(under.findLastIndex(({ track }) => moves.mine.has(track)) + 1);
  const needed = new Set(theirs.filter((piece) => isTheirs(piece) && !isRemoved(piece)).flatMap(headingsOf));
  const myFiles = new Set(mine.map(({ file }) => file));
  for (const heading of theirs.filter(isRemoved)) {
    const base = pieceOf(heading.track);
    // An article can do without frontmatter, if that is all that I remove, and its lines go too.
    const stays =
      base.level === 0 && myFiles.has(base.file)
        ? heading.key !== base.key || incomplete.has(base.file)
        : needed.has(heading);
    if (!stays) outcome.delete(heading.track);
  }
}

// How far each session has been captured, and which messages have been seen in any. Both lie in packs: a fixed number
// of files that are only appended to, and in which a line's first word is its key.
//
// The marks of seen messages are what keeps anything from being captured twice, so they are first written as small
// records, in one transaction with their excerpts. A cursor only saves reading, and may be lost.

import fs from "node:fs";
import type { Position } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { ifExists, makeFolder, removeFile } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { parseJson } from "../../base/json.ts";
import { groupBy } from "../../base/lists.ts";
import { changeTo } from "../../project/journal.ts";
import { listRecords, readRecords, recordPath, type Store, statePath } from "../../project/state.ts";

export type Cursor = Position & {
  transcript: string;
  /** How many came before the position. */
  messages: number;
  /** When an excerpt was last queued. */
  queuedAt?: number;
  /** Whether a `<private>` span came before the position. */
  hasSpans?: boolean;
};

const PACKS = 64;
/** With no more records of marks than this, packing is not worth its writes. */
const MAX_LOOSE = 16;

export function readCursor(store: Store, session: string): Cursor | undefined {
  const pack = readPack(packPath(store, "cursors", packNumber(session)));
  const key = `\n${session} `;
  const start = pack.lastIndexOf(key);
  if (start < 0) return undefined;
  const line = pack.toString("utf8", start + key.length, pack.indexOf("\n", start + 1));
  return (parseJson(line) as Cursor | null) ?? undefined;
}

/** The cursor, if a reading of this file can go on from it. */
export function positionIn(transcript: string, cursor: Cursor | undefined): Cursor | undefined {
  return cursor?.transcript === transcript && cursor.offset <= fs.statSync(transcript).size ? cursor : undefined;
}

export function moveCursor(store: Store, session: string, cursor: Cursor): void {
  appendToPacks(store, "cursors", [`${session} ${JSON.stringify(cursor)}`]);
}

/** A mark is a short hash that stands for a message. */
export function addSeen(store: Store, session: string, marks: string[]): Change[] {
  return marks.length > 0 ? [changeTo(recordPath(store, "seen", `${session}-${marks[0]}`), JSON.stringify(marks))] : [];
}

/** The marks that are not packed yet. */
export function readLooseSeen(store: Store): Set<string> {
  return new Set(readRecords<string[]>(store, "seen").flat());
}

/** Those of the marks that are packed. Only the packs that could hold one are read, one at a time. */
export function findPackedSeen(store: Store, marks: string[]): string[] {
  return [...byPack(store, "seen", marks)].flatMap(([file, wanted]) => {
    const pack = readPack(file);
    return wanted.filter((mark) => pack.includes(`${mark}\n`));
  });
}

/** The caller holds the worker lock. After a crash some marks are added again, which does no harm. */
export function packSeen(store: Store): void {
  const names = listRecords(store, "seen");
  if (names.length <= MAX_LOOSE) return;
  appendToPacks(store, "seen", [...readLooseSeen(store)]);
  for (const name of names) removeFile(recordPath(store, "seen", name));
}

function appendToPacks(store: Store, folder: string, lines: string[]): void {
  makeFolder(statePath(store, folder));
  for (const [file, added] of byPack(store, folder, lines)) {
    // The first line break ends any line that a crash tore.
    fs.appendFileSync(file, `\n${added.join("\n")}\n`, { flush: true });
  }
}

function byPack(store: Store, folder: string, lines: string[]): Map<string, string[]> {
  const groups = groupBy(lines, (line) => packNumber(line.split(" ", 1)[0] ?? ""));
  return new Map([...groups].map(([number, group]) => [packPath(store, folder, number), group]));
}

const packNumber = (key: string): number => Number.parseInt(hash(key, 2), 16) % PACKS;
const packPath = (store: Store, folder: string, number: number): string =>
  statePath(store, folder, `pack-${number}.txt`);
const readPack = (file: string): Buffer => ifExists(() => fs.readFileSync(file)) ?? Buffer.alloc(0);

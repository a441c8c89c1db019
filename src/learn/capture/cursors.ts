// How far each session has been captured, and which messages have been seen in any. Each capture writes small records,
// which the journal can carry. `packCaptured` later moves them into a fixed number of files.
import fs from "node:fs";
import type { Position } from "../../agents/transcript.ts";
import type { Change } from "../../base/changes.ts";
import { ifExists, readJson, removeFile } from "../../base/files.ts";
import { hash } from "../../base/hash.ts";
import { parseLine } from "../../base/json-lines.ts";
import { changeTo } from "../../project/journal.ts";
import { listRecords, readRecords, recordPath, type Store, statePath } from "../../project/state.ts";

/** `messages` counts those before the position. `queuedAt` is when an excerpt was last queued. */
export type Cursor = Position & { transcript: string; messages: number; queuedAt?: number };

const PACKS = 64;
/** With no more records than this in a folder, packing is not worth its writes. */
const MAX_LOOSE = 16;

export function readCursor(store: Store, session: string): Cursor | undefined {
  const loose = readJson<Cursor>(recordPath(store, "cursors", session));
  if (loose) return loose;
  const pack = readPack(packPath(store, "cursors", packOf(session)));
  const key = `\n${session} `;
  const start = pack.lastIndexOf(key);
  if (start < 0) return undefined;
  return parseLine(pack.toString("utf8", start + key.length, pack.indexOf("\n", start + 1))) as Cursor | undefined;
}

export function moveCursor(store: Store, session: string, cursor: Cursor): Change {
  return changeTo(recordPath(store, "cursors", session), JSON.stringify(cursor));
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

/** The caller holds the worker lock. The cursors of `open` sessions stay loose, as their dates show what is idle. */
export function packCaptured(store: Store, open: Set<string>): void {
  const sessions = listRecords(store, "cursors").filter((session) => !open.has(session));
  packRecords(store, "cursors", sessions, (session, cursor) => [`${session} ${JSON.stringify(cursor)}`]);
  packRecords(store, "seen", listRecords(store, "seen"), (_, marks) => marks as string[]);
}

/** A record is removed only once its lines are on the disk. After a crash they are added again, which does no harm. */
function packRecords(
  store: Store,
  folder: string,
  names: string[],
  linesOf: (name: string, record: unknown) => string[],
): void {
  if (names.length <= MAX_LOOSE) return;
  const lines = names.flatMap((name) => linesOf(name, readJson(recordPath(store, folder, name))));
  for (const [file, added] of byPack(store, folder, lines)) {
    // The first line break ends any line that a crash tore.
    fs.appendFileSync(file, `\n${added.join("\n")}\n`, { flush: true });
  }
  for (const name of names) removeFile(recordPath(store, folder, name));
}

/** A line's first word decides its pack. */
function byPack(store: Store, folder: string, lines: string[]): Map<string, string[]> {
  const groups: string[][] = Array.from({ length: PACKS }, () => []);
  for (const line of lines) groups[packOf(line.split(" ", 1)[0] ?? "")]?.push(line);
  const filled = [...groups.entries()].filter(([, group]) => group.length > 0);
  return new Map(filled.map(([pack, group]) => [packPath(store, folder, pack), group]));
}

const packOf = (key: string): number => Number.parseInt(hash(key, 2), 16) % PACKS;
const packPath = (store: Store, folder: string, pack: number): string => statePath(store, folder, `pack-${pack}.txt`);
const readPack = (file: string): Buffer => ifExists(() => fs.readFileSync(file)) ?? Buffer.alloc(0);

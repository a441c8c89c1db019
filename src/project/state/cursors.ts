// How far each session has been captured, and which messages have been seen in any.

import type { Change } from "../../base/changes.ts";
import { readJson } from "../../base/files.ts";
import { changeTo } from "./journal.ts";
import { readRecords, recordPath, type Store } from "./store.ts";

/** `offset` is in bytes, and `messages` counts those before it. `queuedAt` is when an excerpt was last queued. */
export type Cursor = { transcript: string; offset: number; messages: number; queuedAt?: number };

export function readCursor(store: Store, session: string): Cursor | undefined {
  return readJson<Cursor>(recordPath(store, "cursors", session));
}

/** `seen` holds a short hash of each message passed. Each move has its own record, so none rewrites the earlier ones. */
export function moveCursor(store: Store, session: string, cursor: Cursor, seen: string[]): Change[] {
  const moved = changeTo(recordPath(store, "cursors", session), JSON.stringify(cursor));
  if (seen.length === 0) return [moved];
  return [changeTo(recordPath(store, "seen", `${session}-${seen[0]}`), JSON.stringify(seen)), moved];
}

export function readSeen(store: Store): Set<string> {
  return new Set(readRecords<string[]>(store, "seen").flat());
}

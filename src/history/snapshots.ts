// The backups that `undo` reads: each article's text before and after a change to the wiki.

import { type Change, foldChanges } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { atCurrentPaths, changeTo, type Rooted } from "../project/journal.ts";
import { currentPath } from "../project/places.ts";
import { listRecords, recordPath, type Store } from "../project/state.ts";

/** `used` holds the keys of the entries that went into the changes. */
export type Snapshot = { root: string; changes: Change[]; used: string[] };

const KEPT_SNAPSHOTS = 20;

/** Oldest first. */
export function listSnapshots(store: Rooted): (Snapshot & { file: string })[] {
  return listRecords(store, "snapshots").flatMap((name) => {
    const file = recordPath(store, "snapshots", name);
    const snapshot = readJson<Snapshot>(file);
    if (!snapshot) return [];
    return {
      ...snapshot,
      root: currentPath(store, snapshot.root),
      changes: atCurrentPaths(store, snapshot.changes),
      file,
    };
  });
}

/** The batches of one run share a snapshot, unless a person has edited one of its files in between. */
export function saveSnapshot(store: Store, snapshot: Snapshot, runStartedAt: number): Change[] {
  if (snapshot.changes.length === 0) return [];
  const names = listRecords(store, "snapshots");
  const lastName = names.at(-1) ?? "0";
  const last =
    Number(lastName) >= runStartedAt ? readJson<Snapshot>(recordPath(store, "snapshots", lastName)) : undefined;
  const follows = ({ file, before }: Change): boolean =>
    last?.changes.every((old) => old.file !== file || old.after === before) === true;
  if (last?.root === snapshot.root && snapshot.changes.every(follows)) {
    const merged = {
      ...last,
      changes: foldChanges([...last.changes, ...snapshot.changes]),
      used: [...last.used, ...snapshot.used],
    };
    return [changeTo(recordPath(store, "snapshots", lastName), JSON.stringify(merged))];
  }
  const name = String(Math.max(Date.now(), Number(lastName) + 1));
  const expired = names
    .slice(0, -(KEPT_SNAPSHOTS - 1))
    .map((old) => changeTo(recordPath(store, "snapshots", old), null));
  return [changeTo(recordPath(store, "snapshots", name), JSON.stringify(snapshot)), ...expired];
}

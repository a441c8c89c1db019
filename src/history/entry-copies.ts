// A copy of each entry that was written on this machine. A checkout can throw a log away; it cannot reach these.

import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { daysSince } from "../base/time.ts";
import { changeTo } from "../project/journal.ts";
import { listRecords, recordPath, type Store } from "../project/state.ts";
import type { NewEntry } from "../wiki/log-edit.ts";

const FOLDER = "entries";
const PACKED = /^year-/;
const DAYS_UNPACKED = 60;

const readCopies = (store: Store, name: string): NewEntry[] =>
  [readJson<NewEntry | NewEntry[]>(recordPath(store, FOLDER, name)) ?? []].flat();

export function saveCopy(store: Store, entry: NewEntry): Change {
  return changeTo(recordPath(store, FOLDER, entry.id), JSON.stringify(entry));
}

export function listCopies(store: Store): NewEntry[] {
  return listRecords(store, FOLDER).flatMap((name) => readCopies(store, name));
}

export function dropCopy(store: Store, id: string): Change[] {
  const names = listRecords(store, FOLDER).filter((name) => name === id || PACKED.test(name));
  return names.map((name) => {
    const others = readCopies(store, name).filter((entry) => entry.id !== id);
    return changeTo(recordPath(store, FOLDER, name), others.length > 0 ? JSON.stringify(others) : null);
  });
}

/** Moves old copies into one file for each year. */
export function packCopies(store: Store, now: Date): Change[] {
  const loose = listRecords(store, FOLDER).flatMap((name) => (PACKED.test(name) ? [] : readCopies(store, name)));
  const old = loose.filter(({ date }) => daysSince(date, now) > DAYS_UNPACKED);
  const packs = [...groupBy(old, ({ date }) => `year-${date.slice(0, 4)}`)].map(([name, entries]) =>
    changeTo(recordPath(store, FOLDER, name), JSON.stringify([...readCopies(store, name), ...entries])),
  );
  return [...packs, ...old.map(({ id }) => changeTo(recordPath(store, FOLDER, id), null))];
}

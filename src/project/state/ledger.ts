// This machine's own record of entries. A checkout can throw away a log, or a mark in it; it cannot reach these.
import { readJson } from "../../base/files.ts";
import type { Skipped, Wiki } from "../../wiki/layout.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { readEntries } from "../pages.ts";
import { type Change, changeTo } from "./journal.ts";
import { readRecords, recordPath, type Store, statePath, writeState } from "./store.ts";

export function rememberEntry(store: Store, entry: NewEntry): Change {
  return changeTo(recordPath(store, "entries", entry.id), JSON.stringify(entry));
}

export function dropRemembered(store: Store, id: string): Change {
  return changeTo(recordPath(store, "entries", id), null);
}

export function listRemembered(store: Store): NewEntry[] {
  return readRecords<NewEntry>(store, "entries");
}

/** The ids of forgotten entries, and the keys of rejected ones. */
export function readRetracted(store: Store): Set<string> {
  return new Set(readJson<string[]>(statePath(store, "retracted.json")));
}

export function readRetractedIds(store: Store): string[] {
  return [...readRetracted(store)].map((idOrKey) => idOrKey.replace(/-.*/, ""));
}

export function retract(store: Store, idsOrKeys: string[]): Change {
  const all = new Set([...readRetracted(store), ...idsOrKeys]);
  return changeTo(statePath(store, "retracted.json"), JSON.stringify([...all]));
}

/** What was retracted here stays so where its mark has been lost. A rejection yields to a mark that git brought back. */
export function withLedger(entries: Entry[], retracted: Set<string>): Entry[] {
  for (const entry of entries) {
    if (retracted.has(entry.id)) Object.assign(entry, { result: "forgotten", notes: [] });
    else if (retracted.has(entryKey(entry))) entry.result ??= "rejected";
  }
  return entries;
}

export function readProjectEntries(project: Wiki & Store, logs?: string[]): { entries: Entry[]; skipped: Skipped[] } {
  const { entries, skipped } = readEntries(project, logs);
  return { entries: withLedger(entries, readRetracted(project)), skipped };
}

/** The ids of the sections that people or other tools had logged before cwm came. No automatic compile takes them. */
export function readHeld(store: Store): Set<string> | undefined {
  const ids = readJson<string[]>(statePath(store, "held.json"));
  return ids && new Set(ids);
}

export function holdForeign(store: Store, entries: Entry[]): Entry[] {
  const foreign = entries.filter((entry) => !entry.meta && !entry.result);
  writeState(store, "held.json", [...new Set([...(readHeld(store) ?? []), ...foreign.map(({ id }) => id)])]);
  return foreign;
}

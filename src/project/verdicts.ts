// What was forgotten or rejected on this machine. It stays so when a checkout throws the mark away.

import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { asForgotten, type Entry, recordFor } from "../wiki/log.ts";
import { changeTo } from "./journal.ts";
import { type Store, statePath } from "./state.ts";

/**
 * `names` holds the ids of forgotten entries, `id#n` for forgotten notes, and the keys of rejected entries.
 * `prints` has, by entry id, the fingerprints of the blocks that went with what was forgotten. Under
 * `replacingKey(id)` are those of them that had replaced another entry's line.
 */
export type Verdicts = { names: Set<string>; prints: Record<string, string[]> };

const NAMES = "retracted.json";
const PRINTS = "retracted-blocks.json";

export const replacingKey = (id: string): string => `${id} replacing`;

export function readVerdicts(store: Store): Verdicts {
  const names = new Set(readJson<string[]>(statePath(store, NAMES)));
  return { names, prints: (names.size > 0 && readJson<Verdicts["prints"]>(statePath(store, PRINTS))) || {} };
}

/** The entries that were forgotten or rejected whole. */
export function retractedHere(store: Store): Set<string> {
  return new Set([...readVerdicts(store).names].flatMap((name) => (name.includes("#") ? [] : name.replace(/-.*/, ""))));
}

export function saveVerdicts(store: Store, names: string[], prints: Verdicts["prints"] = {}): Change[] {
  const old = readVerdicts(store);
  const all = Object.entries(prints).map(([id, more]) => [id, [...new Set([...(old.prints[id] ?? []), ...more])]]);
  return [
    changeTo(statePath(store, NAMES), JSON.stringify([...new Set([...old.names, ...names])])),
    changeTo(statePath(store, PRINTS), JSON.stringify({ ...old.prints, ...Object.fromEntries(all) })),
  ];
}

/** A rejection yields to a mark that git brought back. Nothing takes `forget` back. */
export function withVerdicts(entry: Entry, { names }: Verdicts): Entry {
  if (names.size === 0) return entry;
  if (names.has(entry.id)) return asForgotten(entry);
  const gone = entry.notes.filter(({ number }) => names.has(`${entry.id}#${number}`));
  return {
    ...entry,
    result: entry.result ?? recordFor(entry, (key) => (names.has(key) ? "rejected" : undefined)),
    notes: entry.notes.filter((note) => !gone.includes(note)),
    withdrawn: [...entry.withdrawn, ...gone.map(({ number }) => number)],
    remnant: entry.remnant || gone.length > 0,
  };
}

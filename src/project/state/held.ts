// The sections that people or other tools had logged before cwm came. No automatic compile takes them.

import { readJson } from "../../base/files.ts";
import type { Entry } from "../../wiki/log.ts";
import { type Store, statePath, writeState } from "./store.ts";

/** Their ids; undefined in a clone where nobody has looked yet. */
export function readHeld(store: Store): Set<string> | undefined {
  const ids = readJson<string[]>(statePath(store, "held.json"));
  return ids && new Set(ids);
}

export function holdForeign(store: Store, entries: Entry[]): Entry[] {
  const foreign = entries.filter((entry) => !entry.meta && !entry.result);
  writeState(store, "held.json", [...new Set([...(readHeld(store) ?? []), ...foreign.map(({ id }) => id)])]);
  return foreign;
}

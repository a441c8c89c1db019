// What the worker found out about branches, for hooks, which start no git.

import { readJson } from "../base/files.ts";
import { USUAL_DEFAULTS } from "../git/branches.ts";
import type { Entry } from "../wiki/log.ts";
import { type Store, statePath } from "./state.ts";

/** `merged` holds the ids of entries from other branches that wait for compile, and whose branches are merged. */
export type MergedEntries = { defaultName?: string; merged: string[] };

export const MERGED_ENTRIES = "merged.json";

/** Gives the branch of an entry, unless that is the default one or is known to be merged. */
export function readUnmergedBranches(store: Store): (entry: Entry) => string | undefined {
  const { defaultName, merged = [] } = readJson<MergedEntries>(statePath(store, MERGED_ENTRIES)) ?? {};
  const defaults = defaultName ? [defaultName] : USUAL_DEFAULTS;
  return ({ id, meta }) =>
    !meta?.branch || defaults.includes(meta.branch) || merged.includes(id) ? undefined : meta.branch;
}

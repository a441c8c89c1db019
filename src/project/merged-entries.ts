// What the worker found out about branches, for hooks, which start no git.

import { readJson } from "../base/files.ts";
import { USUAL_DEFAULTS } from "../git/branches.ts";
import type { Entry, LoggedNote } from "../wiki/log.ts";
import { type Store, statePath } from "./state.ts";

/** `merged` holds the ids of entries from other branches that wait for compile, and whose branches are merged. */
export type MergedEntries = { defaultName?: string; merged: string[] };

export const MERGED_ENTRIES = "merged.json";

/** A rule does, and so does a gotcha about files that its branch had not touched. */
export function holdsEverywhere({ meta }: Entry, { kind, number }: LoggedNote): boolean {
  return kind === "rule" || (meta?.everywhere ?? "").split(",").includes(String(number));
}

/** Gives the branch on which alone a note holds, unless that is the default one or is known to be merged. */
export function readUnmergedBranches(store: Store): (entry: Entry, note: LoggedNote) => string | undefined {
  const { defaultName, merged = [] } = readJson<MergedEntries>(statePath(store, MERGED_ENTRIES)) ?? {};
  const defaults = defaultName ? [defaultName] : USUAL_DEFAULTS;
  return (entry, note) => {
    const branch = entry.meta?.branch;
    const isTrueHere = !branch || defaults.includes(branch) || merged.includes(entry.id);
    return isTrueHere || holdsEverywhere(entry, note) ? undefined : branch;
  };
}

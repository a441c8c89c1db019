// Entries that a checkout or a removed worktree threw away come back from the history, with no model call.

import { findLostEntries, listOrphans } from "../history/lost.ts";
import { updateOperation } from "../history/operations.ts";
import { transact } from "../project/journal.ts";
import { inWorktree, type Project } from "../project/project.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { addEntry } from "./flush/entry.ts";

export function restore(project: Project, entries: NewEntry[]): void {
  for (const entry of entries) transact(project, () => addEntry(project, entry));
}

/** Brings the uncommitted entries of removed worktrees to the main checkout. */
export function keepOrphans(project: Project): void {
  const orphans = listOrphans(project);
  if (orphans.length === 0) return;
  const home = inWorktree(project, project.mainRoot);
  if (home.store.whyEntriesWait()) return;
  const entries = orphans.flatMap(({ entry }) => entry ?? []);
  restore(home, findLostEntries(home, entries));
  transact(home, () => orphans.flatMap((operation) => updateOperation(home, operation, { worktree: "" })));
}

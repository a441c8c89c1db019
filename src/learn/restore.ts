// Entries that a checkout or a removed worktree threw away come back from the state's copies, with no model call.

import { gitLines } from "../git/run.ts";
import { listCopies } from "../history/entry-copies.ts";
import { findOrphans } from "../history/worktree-entries.ts";
import { transact } from "../project/journal.ts";
import { readEntries } from "../project/logs.ts";
import { treePath } from "../project/pages.ts";
import { inWorktree, type Project } from "../project/project.ts";
import { retractedHere } from "../project/verdicts.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { addEntry } from "./flush/entry.ts";

/** Entries written on this machine that are now neither in the logs nor on any branch, and were not retracted. */
export function findLost(project: Project): NewEntry[] {
  const tips = new Set(gitLines(project, ["for-each-ref", "--format=%(objectname)", "refs/heads", "refs/remotes"]));
  const grep = ["grep", "-ho", "cwm:end [0-9a-f]*", ...tips, "--", treePath(project, project.dailyDir)];
  const present = new Set([
    ...readEntries(project).entries.map(({ id }) => id),
    ...retractedHere(project),
    ...(tips.size > 0 ? gitLines(project, grep).map((line) => line.slice(-8)) : []),
  ]);
  return listCopies(project)
    .filter(({ id }) => !present.has(id))
    .sort((a, b) => `${a.date} ${a.time}`.localeCompare(`${b.date} ${b.time}`));
}

export function restore(project: Project, entries: NewEntry[]): void {
  for (const entry of entries) transact(project, () => addEntry(project, entry));
}

/** Brings the uncommitted entries of removed worktrees to the main checkout. */
export function keepOrphans(project: Project): void {
  const { ids } = findOrphans(project);
  if (ids.length === 0) return;
  const home = inWorktree(project, project.mainRoot);
  if (home.store.whyEntriesWait()) return;
  restore(
    home,
    findLost(home).filter(({ id }) => ids.includes(id)),
  );
  transact(home, () => [findOrphans(project).untrack()]);
}

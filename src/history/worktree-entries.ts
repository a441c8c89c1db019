// The entries that were written in linked worktrees. Removing a worktree takes its uncommitted files with it.

import fs from "node:fs";
import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { changeTo, type Rooted } from "../project/journal.ts";
import { currentPath } from "../project/places.ts";
import type { Project } from "../project/project.ts";
import { type Store, statePath } from "../project/state.ts";
import type { NewEntry } from "../wiki/log-edit.ts";

/** Entry ids, by the worktree's root. */
type ByWorktree = Record<string, string[]>;

const FILE = "worktree-entries.json";

const read = (store: Store): ByWorktree => readJson<ByWorktree>(statePath(store, FILE)) ?? {};

export function trackInWorktree(project: Project, { id }: NewEntry): Change[] {
  if (project.root === project.mainRoot || project.store.name === "branch") return [];
  const all = read(project);
  return [
    changeTo(statePath(project, FILE), JSON.stringify({ ...all, [project.root]: [...(all[project.root] ?? []), id] })),
  ];
}

/** The ids of the entries whose worktrees have gone, and the change that stops tracking them. */
export function findOrphans(project: Rooted): { ids: string[]; untrack: () => Change } {
  const all = Object.entries(read(project));
  const gone = all.filter(([root]) => !fs.existsSync(currentPath(project, root)));
  const standing = Object.fromEntries(all.filter((each) => !gone.includes(each)));
  return {
    ids: gone.flatMap(([, ids]) => ids),
    untrack: () => changeTo(statePath(project, FILE), JSON.stringify(standing)),
  };
}

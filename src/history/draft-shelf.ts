// Drafts belong to their branch. Git leaves `_pending/` in place at a switch, so another branch's set is shelved.

import path from "node:path";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { defaultBranch } from "../git/branches.ts";
import { currentBranch } from "../git/head.ts";
import { createMergeCheck } from "../git/merge-state.ts";
import { runGit } from "../git/run.ts";
import { hasDrafts } from "../learn/compile/backlog.ts";
import { changeTo, transact } from "../project/journal.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { listRecords, recordPath, type Store } from "../project/state.ts";
import { type Entry, entryKey } from "../wiki/log.ts";
import { changesToDiscard, readDrafts } from "./drafts.ts";

/** `files` are the texts of `_pending/`, by their paths from the root. */
type Shelved = { branch: string; keys: string[]; files: [string, string][] };

const FOLDER = "shelved-drafts";

export function listShelved(store: Store): (Shelved & { file: string })[] {
  return listRecords(store, FOLDER).flatMap((name) => {
    const file = recordPath(store, FOLDER, name);
    const shelved = readJson<Shelved>(file);
    return shelved ? { ...shelved, file } : [];
  });
}

/** Leaves in `_pending/` the drafts of the branch that is checked out, or of one that has been merged. */
export function switchDrafts(project: Project): void {
  const here = currentBranch(project);
  if (!here || (!hasDrafts(project) && listShelved(project).length === 0)) return;
  const stateOf = createMergeCheck(project);
  const belongsHere = (branch: string): boolean =>
    branch === here || (here === defaultBranch(project)?.name && stateOf(branch) === "merged");
  transact(project, () => {
    const set = readDrafts(project);
    if (!set?.branch || belongsHere(set.branch)) return [];
    const discarded = changesToDiscard(project, set);
    const files = discarded.map(({ file, before }): [string, string] => [treePath(project, file), before ?? ""]);
    const shelved: Shelved = { branch: set.branch, keys: [...set.marks.keys()], files };
    return [
      changeTo(recordPath(project, FOLDER, hash(`${set.branch} ${Date.now()}`)), JSON.stringify(shelved)),
      ...discarded,
    ];
  });
  transact(project, () => {
    const own = hasDrafts(project) ? undefined : listShelved(project).find(({ branch }) => belongsHere(branch));
    if (!own) return [];
    return [
      ...own.files.map(([name, text]) => changeTo(path.join(project.root, name), text)),
      changeTo(own.file, null),
    ];
  });
}

/** Leaves out the entries whose drafts wait on another branch, while that branch stands. */
export function withoutShelved(project: Project, entries: Entry[]): Entry[] {
  const stands = (branch: string): boolean =>
    runGit(project, ["show-ref", "-q", "--verify", `refs/heads/${branch}`]).ok;
  const keys = new Set(listShelved(project).flatMap((set) => (stands(set.branch) ? set.keys : [])));
  return entries.filter((entry) => !keys.has(entryKey(entry)));
}

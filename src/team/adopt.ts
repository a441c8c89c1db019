// On the way into team mode, entries may wait in the work tree, where a compile on the user's branch cannot see them.

import path from "node:path";
import { readJson } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import { defaultBranch } from "../git/branches.ts";
import { gitLines } from "../git/run.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { authorName } from "../project/author.ts";
import { transact } from "../project/journal.ts";
import { readDays, readOpenDays } from "../project/logs.ts";
import { readForEdit } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { statePath } from "../project/state.ts";
import { uncompiled } from "../wiki/log.ts";

/** The ids of the entries that `cwm share --here` has put into a work tree, and that are to stay there. */
export const PLACED_HERE = "placed-here.json";

/** Copies the user's own to the branch. `project` is as `forWriting` gives it. */
export function adoptEntries(project: Project): void {
  const waiting = uncompiled(readOpenDays(withWorkTreeStore(project)).entries).filter(({ meta }) => meta);
  if (waiting.length === 0) return;
  const me = authorName(project);
  const placed = readJson<string[]>(statePath(project, PLACED_HERE)) ?? [];
  const mine = waiting.filter(({ id, meta }) => meta?.by === me && !placed.includes(id));
  transact(project, () => {
    const known = new Set(
      readDays(
        project,
        mine.map(({ date }) => date),
      ).map(({ id }) => id),
    );
    const fresh = mine.filter(({ id, file }) => !known.has(id) && !wasOnDefault(project, id, file));
    return fresh.map(({ id, date, file, start, end }) => {
      const lines = toLf(readForEdit(withWorkTreeStore(project), file) ?? "")
        .split("\n")
        .slice(start, end);
      // Under the same name, the untracked original would block the pull that brings the copy.
      const copy = path.join(project.dailyDir, `${date}-${id}-shared.md`);
      return { file: copy, before: null, after: [`# ${date}`, "", ...lines, ""].join("\n") };
    });
  });
}

/** An entry that the default branch once had was taken out of it on purpose. */
function wasOnDefault(project: Project, id: string, file: string): boolean {
  const log = [
    "log",
    "-1",
    "--format=%H",
    `-S${id}`,
    defaultBranch(project)?.commit ?? "HEAD",
    "--",
    path.dirname(file),
  ];
  return gitLines(project, log).length > 0;
}

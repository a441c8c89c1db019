import { UserError } from "../base/errors.ts";
import { readExact, relativePath } from "../base/files.ts";
import { changesToMark } from "../learn/compile/publish.ts";
import type { Project } from "../project/project.ts";
import { changeTo, transact } from "../project/state/journal.ts";
import { listSnapshots } from "../project/state/snapshots.ts";

/** Reverts this worktree's last compile or accepted review, and marks the entries that it used as rejected. */
export function undo(project: Project): { reverted: string[]; rejected: number } {
  const undone = { reverted: [] as string[], rejected: 0 };
  transact(project, () => {
    const last = listSnapshots(project).findLast(({ root }) => root === project.root);
    if (!last) throw new UserError("There is no compile to undo on this machine. Use git to go back further.");
    const edited = last.changes.find(({ file, after }) => readExact(file) !== after);
    if (edited) {
      throw new UserError(
        `${edited.file} has changed since the last compile, so nothing was undone. Edit it by hand, or retract one entry with cwm forget.`,
      );
    }
    undone.reverted = last.changes.map(({ file }) => relativePath(project.root, file));
    undone.rejected = last.used.length;
    return [
      ...last.changes.map(({ file, before, after }) => ({ file, before: after, after: before })),
      ...changesToMark(project, new Map(last.used.map((key) => [key, "rejected"]))),
      changeTo(last.file, null),
    ];
  });
  return undone;
}

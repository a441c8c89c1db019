import path from "node:path";
import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count, withLineEndsOf } from "../base/text.ts";
import { merge } from "../history/merge.ts";
import { listSnapshots } from "../history/snapshots.ts";
import { changesToMark } from "../learn/compile/publish.ts";
import { changeTo, transact } from "../project/journal.ts";
import { readEntries } from "../project/logs.ts";
import { editFile, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { wordingOf } from "../wiki/fingerprint.ts";
import { isDated } from "../wiki/layout.ts";
import type { Marks } from "../wiki/log-comments.ts";
import { type Call, currentProject, type Result } from "./command.ts";

export async function run(call: Call): Promise<Result> {
  const undone = undo(currentProject(call));
  const lines = undone.reverted.map((file) => `reverted ${file}`);
  if (undone.rejected > 0) lines.push(`${count(undone.rejected, "entry", "entries")} marked as rejected.`);
  return { value: undone, lines };
}

/** Reverts this worktree's last change to the wiki, and marks the entries that it used as rejected. */
export function undo(project: Project): { reverted: string[]; rejected: number } {
  const { reverted, rejected } = transact(project, () => {
    const last = listSnapshots(project).findLast(({ root }) => root === project.root);
    if (!last)
      throw new UserError("There is no compile or other change to undo on this machine. Use git to go back further.");
    const reverts = last.changes.map((change) => revert(project, change));
    const marks: Marks = new Map(last.used.map((key) => [key, { result: "rejected" }]));
    const undone = withChanges(project, reverts);
    const marked = changesToMark(undone, readEntries(undone).entries, marks);
    return {
      changes: foldChanges([...reverts, ...marked, changeTo(last.file, null)]),
      reverted: reverts.map(({ file }) => relativePath(project.root, file)),
      rejected: marks.size,
    };
  });
  return { reverted, rejected };
}

/** A formatter's work, or a checkout's other line ends, is no edit. */
function revert(project: Project, { file, before, after }: Change): Change {
  return editFile(project, file, (current) => {
    if (current === after) return before;
    // Flush goes on adding to a log, and in team mode teammates' lines come into the articles of the branch.
    const merged =
      (isDated(path.basename(file)) || project.store.name === "branch") &&
      before &&
      after &&
      current &&
      merge(after, current, before);
    if (merged) return merged;
    if (current === null || after === null || wordingOf(current) !== wordingOf(after)) {
      throw new UserError(
        `${file} has changed since cwm last changed it, so nothing was undone. Edit it by hand, or retract one entry with cwm forget.`,
      );
    }
    return before && withLineEndsOf(current, before);
  });
}

// `cwm compile --again`: puts lost lines back from the stored plans.
import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { findLostLines } from "../history/lost-lines.ts";
import { withoutNewMarks } from "../history/replay.ts";
import { whyEditsWait } from "../history/work-tree-store.ts";
import { findUnmerged } from "../learn/compile/branch-labels.ts";
import { deferred, replayStored } from "../learn/compile/decision.ts";
import { transact } from "../project/journal.ts";
import { readDays } from "../project/logs.ts";
import { editFile, treePath, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import type { Entry } from "../wiki/log.ts";

/** `unrestored` are the entries whose plan has expired, or whose old text is gone. They wait for compile again. */
export type Restored = { changes: Change[]; restored: string[]; unrestored: string[] };

export function restoreLines(project: Project, dryRun: boolean): Restored {
  const plan = (): Restored => planRestore(project);
  return dryRun ? plan() : transact(project, plan);
}

function planRestore(project: Project): Restored {
  const waits = whyEditsWait(project);
  if (waits) throw new UserError(`Nothing is restored while ${waits}. Run the command again after that.`);
  const lost = findLostLines(project);
  const ids = new Set(lost.map(({ id }) => id));
  const entries = readDays(
    project,
    lost.map(({ date }) => date),
  ).filter(({ id }) => ids.has(id));
  const unmerged = findUnmerged(project, entries);
  const result: Restored = { changes: [], restored: [], unrestored: [] };
  for (const entry of entries) {
    const current = withChanges(project, result.changes);
    const files = lost.filter(({ id }) => id === entry.id).map(({ file }) => file);
    const decision = replayStored(current, [entry]);
    const changes = decision
      ? deferred(decision, unmerged.get(entry.id)).changes.filter(({ file }) => files.includes(treePath(project, file)))
      : [editFile(current, entry.file, (log) => log && withoutMarks(entry, log))];
    result.changes = foldChanges([...result.changes, ...changes]);
    result[decision ? "restored" : "unrestored"].push(entry.id);
  }
  return result;
}

function withoutMarks({ file, id }: Entry, log: string): string {
  return withoutNewMarks(file, "", log, [id]);
}

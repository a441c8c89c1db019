// `cwm compile --again`: puts lost lines back from the stored plans.
import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { count } from "../base/text.ts";
import { findLostLines } from "../history/lost-lines.ts";
import { withoutNewMarks } from "../history/replay.ts";
import { findUnmerged } from "../learn/compile/branch-labels.ts";
import { deferred, replayStored } from "../learn/compile/decision.ts";
import { transact } from "../project/journal.ts";
import { readDays } from "../project/logs.ts";
import { editFile, treePath, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import type { Entry } from "../wiki/log.ts";
import { type Call, type Result, whenIdle } from "./command.ts";
import { colourDiff, diffOf } from "./diffs.ts";

/** `unrestored` are the entries whose plan has expired, or whose old text is gone. They wait for compile again. */
type Restored = { changes: Change[]; restored: string[]; unrestored: string[] };

export async function runAgain(call: Call<{ dryRun?: boolean }>, project: Project): Promise<Result> {
  const { dryRun = false } = call.flags;
  const { changes, restored, unrestored } = await whenIdle(call, project, async () => restoreLines(project, dryRun));
  const changed = changes.map((change) => diffOf(project.root, change));
  const lines = [
    ...changed.flatMap(({ path, diff }) => (dryRun ? colourDiff(diff) : `updated ${path}`)),
    ...(unrestored.length > 0
      ? [`The lines of ${unrestored.join(", ")} no longer fit. cwm compile works them in anew.`]
      : []),
    changed.length > 0
      ? `The lines of ${count(restored.length, "entry", "entries")} ${dryRun ? "would be" : "are"} restored.`
      : "No compiled line is lost.",
  ];
  return { value: { changed, restored, unrestored, calls: 0, dryRun }, lines };
}

function restoreLines(project: Project, dryRun: boolean): Restored {
  const plan = (): Restored => planRestore(project);
  return dryRun ? plan() : transact(project, plan);
}

function planRestore(project: Project): Restored {
  const waits = project.store.whyEditsWait();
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

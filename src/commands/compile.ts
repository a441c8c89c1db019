import path from "node:path";
import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { realPath } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { count } from "../base/text.ts";
import { CODE_CHECKS, refreshStaleMarks } from "../code/checks.ts";
import { findCompiles, findLostLines, type LostLines, linesOfEntry, standsElsewhere } from "../history/lost.ts";
import type { EntryMark } from "../history/operations.ts";
import { perform, rebaseOnto, withLabels } from "../history/perform.ts";
import { newlyCited } from "../history/rebase.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { findUnmerged, listUnlabelled } from "../learn/compile/branch-labels.ts";
import { compile, readBacklog } from "../learn/compile/compile.ts";
import { recordAttempt } from "../model/retry.ts";
import { transact } from "../project/journal.ts";
import { readDays, readEntries } from "../project/logs.ts";
import { editFile, listLogs, readArticles, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { describeGuardChanges } from "../wiki/guards.ts";
import { type Entry, entryKey, uncompiled } from "../wiki/log.ts";
import { unmarkEntry } from "../wiki/log-edit.ts";
import { carryOut, colourDiff, diffOf, refuseWhileEditsWait } from "./changes.ts";
import { type Call, currentProject, projectAnew, type Result, UsageError, warnSkipped, whenIdle } from "./command.ts";
import { showCompile } from "./reports.ts";

type Flags = { pending?: boolean; dryRun?: boolean; file?: string; markDone?: boolean; again?: boolean };

export async function run(call: Call<Flags>): Promise<Result> {
  const { again, markDone, pending, dryRun = false } = call.flags;
  const project = currentProject(call);
  if (again) return runAgain(call, project);
  if (call.args.length > 0) throw new UsageError("Entry ids go with --again. To compile one log, give --file.");
  if (markDone) return runMarkDone(call, project);
  const options = { pending, dryRun, caller: "person", code: CODE_CHECKS, onProgress: call.progress } as const;
  const report = await whenIdle(call, project, () => compile(project, waitingEntries(call, project), options));
  if (!dryRun) refreshStaleMarks(projectAnew(call));
  return showCompile(project, report, dryRun);
}

async function runMarkDone(call: Call<Flags>, project: Project): Promise<Result> {
  const { dryRun } = call.flags;
  const marked = waitingEntries(call, project);
  const marks = marked.map((entry): EntryMark => ({ key: entryKey(entry), date: entry.date, result: "skipped" }));
  const mark = async (): Promise<void> => {
    transact(project, () => perform(project, { kind: "tidy", marks }));
    recordAttempt(project, { of: "batch", root: project.root, entries: marked, badReplies: 0 });
  };
  if (!dryRun) await whenIdle(call, project, mark);
  const skipped = marked.flatMap(({ notes }) => notes.map(({ text }) => text));
  if (!dryRun) for (const change of describeGuardChanges(skipped, [])) call.warn(change);
  const lines = [`${count(marked.length, "entry", "entries")} ${dryRun ? "would be " : ""}marked as done.`];
  return { value: { marked: marked.length }, lines };
}

function waitingEntries(call: Call<Flags>, project: Project): Entry[] {
  const { file } = call.flags;
  const read = readBacklog(project);
  warnSkipped(call, read.skipped);
  if (file === undefined) return uncompiled(read.entries);
  const meant = [call.cwd, project.root, project.dailyDir].flatMap((dir) =>
    [file, `${file}.md`].map((name) => realPath(path.resolve(dir, name))),
  );
  const log = listLogs(project).find((each) => meant.includes(each));
  if (!log) throw new UserError(`${file} is not a log. Give a file named YYYY-MM-DD*.md in ${project.dailyDir}.`);
  return uncompiled(read.entries.filter((entry) => entry.file === log));
}

// `cwm compile --again`: applied operations that the work tree lacks, rebased on it with no model call.

/** `unrestored` are the entries whose plan has expired, or whose old text is gone. They wait for compile again. */
type Restored = { changes: Change[]; restored: string[]; unrestored: string[] };

async function runAgain(call: Call<Flags>, current: Project): Promise<Result> {
  // What git took was in the work tree, in team mode too: cwm share --here puts lines there.
  const project = call.args.length > 0 ? current : withWorkTreeStore(current);
  const { dryRun = false } = call.flags;
  const { changes, restored, unrestored } = await carryOut(call, project, "tidy", () =>
    planRestore(project, call.args),
  );
  const changed = changes.map((change) => diffOf(project.root, change));
  const lines = [
    ...changed.flatMap(({ path, diff }) => (dryRun ? colourDiff(diff) : `updated ${path}`)),
    unrestored.length > 0 && `The lines of ${unrestored.join(", ")} no longer fit. cwm compile works them in anew.`,
    changed.length > 0
      ? `The lines of ${count(restored.length, "entry", "entries")} ${dryRun ? "would be" : "are"} restored.`
      : "No compiled line is lost. One that was committed and then deleted comes back only if you give its entry's id.",
  ];
  return { value: { changed, restored, unrestored, calls: 0, dryRun }, lines };
}

function planRestore(project: Project, ids: string[]): Restored {
  refuseWhileEditsWait(project, "restored");
  const wanted = ids.length > 0 ? findNamed(project, ids) : findTakenByGit(project);
  const unmerged = findUnmerged(project, [...wanted.keys()]);
  const result: Restored = { changes: [], restored: [], unrestored: [] };
  for (const [entry, lost] of wanted) {
    const current = withChanges(project, result.changes);
    const rebased = rebaseLost(current, lost, entry, unmerged.get(entry.id));
    const changes = rebased ?? [editFile(current, entry.file, (log) => log && unmarkEntry(entry.file, log, entry.id))];
    result.changes = foldChanges([...result.changes, ...changes]);
    result[rebased ? "restored" : "unrestored"].push(entry.id);
  }
  return result;
}

function findTakenByGit(project: Project): Map<Entry, LostLines[]> {
  const lost = groupBy(findLostLines(project, "all"), ({ id }) => id);
  const entries = readDays(project, [...lost.values()].flat()).filter(({ id }) => lost.has(id));
  return new Map(entries.map((entry) => [entry, lost.get(entry.id) ?? []]));
}

/** A person may ask for an entry's lines whatever took them, such as a merge. */
function findNamed(project: Project, ids: string[]): Map<Entry, LostLines[]> {
  const { entries } = readEntries(project);
  const { pages } = readArticles(project);
  const wanted = new Map<Entry, LostLines[]>();
  for (const id of ids) {
    const entry = entries.find((each) => each.id === id.toLowerCase() && each.result === "used");
    if (!entry) throw new UserError(`No compiled entry has the id "${id}". cwm log shows the ids.`);
    const lines = findCompiles(project, entry.id).flatMap((compile) => linesOfEntry(entry, compile));
    const isCited = pages.some(({ text }) => text.includes(entry.id));
    if (!isCited && !lines.some((each) => standsElsewhere(project, each))) wanted.set(entry, lines);
  }
  return wanted;
}

/** Undefined where the lines are not known, or no longer fit. */
function rebaseLost(project: Project, lost: LostLines[], entry: Entry, unmerged?: string): Change[] | undefined {
  const [first] = lost;
  if (!first) return undefined;
  const own = first.changes.filter(({ file }) => lost.some((lines) => lines.file === file));
  const unlabelled = listUnlabelled(entry, entry.written);
  const { changes } = withLabels({ changes: own, marks: [], unmerged, unlabelled });
  const rebased = rebaseOnto(project, changes, (edit) => newlyCited(edit).includes(first.id));
  return rebased.conflicts.length === 0 && rebased.changes.length > 0 ? rebased.changes : undefined;
}

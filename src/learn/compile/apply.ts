// What becomes of a sound plan: it is written, or drafted, or in a dry run only reported.
import { readExact } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import { uncompiled } from "../../project/state/backlog.ts";
import { type Change, foldChanges, transact } from "../../project/state/journal.ts";
import { readProjectEntries } from "../../project/state/ledger.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import { stripSources } from "../../wiki/sources.ts";
import { draftChanges } from "./drafts.ts";
import type { Planned } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import { changesToPublish, type Results } from "./publish.ts";
import type { CompileReport } from "./report.ts";

export type Run = {
  project: Project;
  report: CompileReport;
  /** Articles' texts that are not on disk, by file. */
  unwritten: Map<string, string | null>;
  startedAt: number;
  pending: boolean;
  dryRun: boolean;
};

const SHRINK_SHARE = 1 / 3;
const SHRINK_CHARS = 500;

function shrinks({ before, after }: Change): boolean {
  const size = stripSources(before ?? "").length;
  const lost = size - stripSources(after ?? "").length;
  return lost > size * SHRINK_SHARE && lost > SHRINK_CHARS;
}

/** False where an article or an entry has changed since the model saw it. Nothing is written then. */
export function applyOrDraft(run: Run, batch: Entry[], { edits, changes, leftovers }: Planned): boolean {
  const { project, report, unwritten } = run;
  const notes = notesOf(batch);
  const used = new Set(edits.flatMap((edit) => (edit.op === "add" || edit.op === "replace" ? edit.notes : [])));
  const results: Results = new Map(batch.map((entry) => [entryKey(entry), "skipped"]));
  for (const [index, { entry }] of notes.entries()) if (used.has(index + 1)) results.set(entryKey(entry), "used");
  const shrank = !run.pending && changes.some(shrinks);
  const toDrafts = (run.pending || shrank) && changes.length + report.drafted.length > 0;

  let current = true;
  if (!run.dryRun) {
    transact(project, () => {
      const waiting = new Set(uncompiled(readProjectEntries(project).entries).map(entryKey));
      current =
        batch.every((entry) => waiting.has(entryKey(entry))) &&
        changes.every(({ file, before }) => unwritten.has(file) || readExact(file) === before);
      if (!current) return [];
      return toDrafts
        ? draftChanges(project, changes, results)
        : changesToPublish(project, changes, results, run.startedAt);
    });
  }
  if (!current) return false;

  if (toDrafts || run.dryRun) for (const { file, after } of changes) unwritten.set(file, after);
  if (toDrafts) report.drafted = [...new Set([...report.drafted, ...changes.map(({ file }) => file)])];
  report.shrank ||= shrank;
  report.changes = foldChanges([...report.changes, ...changes]);
  report.compiled += batch.length;
  report.leftovers.push(...leftovers.filter(({ locked }) => locked));
  for (const [index, { entry, text }] of notes.entries()) {
    const skip = edits.find((edit) => edit.op === "skip" && edit.notes.includes(index + 1));
    if (skip?.op === "skip" && !used.has(index + 1))
      report.skipped.push({ entry: entry.id, text, reason: skip.reason });
  }
  return true;
}

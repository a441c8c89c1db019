// What becomes of a sound plan: it is written, or drafted, or in a dry run only reported.

import type { Change } from "../../base/changes.ts";
import { foldChanges } from "../../base/changes.ts";
import { changesToDraft } from "../../project/drafts.ts";
import { readDays } from "../../project/logs.ts";
import type { Caller } from "../../project/may-call.ts";
import { readForEdit, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { transact } from "../../project/state/journal.ts";
import type { RetryState } from "../../project/state/retry.ts";
import type { Entry } from "../../wiki/log.ts";
import { entryKey, uncompiled } from "../../wiki/log.ts";
import type { Mark, Marks } from "../../wiki/marks.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { stripSources } from "../../wiki/sources.ts";
import type { SoundPlan } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import { changesToPublish } from "./publish.ts";
import type { CompileReport } from "./report.ts";

/** One run of compile, as it goes. */
export type Run = {
  project: Project;
  caller: Caller;
  pending: boolean;
  dryRun: boolean;
  startedAt: number;
  retractions: Retractions;
  waiting: Entry[];
  retry: RetryState;
  /** How often in a row a batch had to be done again. */
  redos: number;
  /** The changes that went to drafts, or that a dry run only shows. Later batches build on them. */
  unwritten: Change[];
  report: CompileReport;
};

const SHRINK_SHARE = 1 / 3;
const SHRINK_CHARS = 500;

function shrinks({ before, after }: Change): boolean {
  const size = stripSources(before ?? "").length;
  const lost = size - stripSources(after ?? "").length;
  return lost > size * SHRINK_SHARE && lost > SHRINK_CHARS;
}

/** Where an article or a log has changed since the model saw it, nothing is written, and that file is returned. */
export function applyOrDraft(run: Run, batch: Entry[], plan: SoundPlan): string | undefined {
  const { project, report } = run;
  const { changes } = plan;
  const marks = marksFor(batch, plan);
  const shrank = !run.pending && changes.some(shrinks);
  const toDrafts = (run.pending || shrank) && changes.length + report.drafted.length > 0;
  if (!run.dryRun) {
    const { changedFile } = transact(project, () => {
      const changedFile = findChanged(run, batch, changes);
      if (changedFile) return { changes: [], changedFile };
      if (toDrafts) return { changes: changesToDraft(project, changes, marks) };
      return { changes: changesToPublish(project, { changes, entries: batch, marks }, run.startedAt) };
    });
    if (changedFile) return changedFile;
  }
  if (toDrafts || run.dryRun) run.unwritten.push(...changes);
  if (toDrafts) report.drafted = [...new Set([...report.drafted, ...changes.map(({ file }) => file)])];
  report.shrank ||= shrank;
  report.changes = foldChanges([...report.changes, ...changes]);
  report.compiled += batch.length;
  report.leftovers.push(...plan.oldWording.filter(({ locked }) => locked));
  report.skipped.push(...skippedNotes(batch, plan));
  return undefined;
}

function findChanged({ project, unwritten }: Run, batch: Entry[], changes: Change[]): string | undefined {
  const still = stillWaiting(project, batch);
  const current = withChanges(project, unwritten);
  const edited = changes.find(({ file, before }) => readForEdit(current, file) !== before);
  return (batch.find((entry) => !still.includes(entry)) ?? edited)?.file;
}

/** Those of the entries that nobody has compiled, edited or forgotten since they were read. */
export function stillWaiting(project: Project, entries: Entry[]): Entry[] {
  const days = entries.map(({ date }) => date);
  const keyOf = (entry: Entry): string => `${entryKey(entry)} ${entry.notes.length}`;
  const waiting = new Set(uncompiled(readDays(project, days)).map(keyOf));
  return entries.filter((entry) => waiting.has(keyOf(entry)));
}

const usedNotes = ({ edits }: SoundPlan): number[] =>
  edits.flatMap((edit) => (edit.op !== "skip" && "notes" in edit ? edit.notes : []));

function marksFor(batch: Entry[], plan: SoundPlan): Marks {
  const notes = notesOf(batch);
  /** From numbers in the batch to numbers in the entry. */
  const ownOf = (entry: Entry, numbers: number[]): number[] =>
    numbers.flatMap((n) => (notes[n - 1]?.entry === entry ? (notes[n - 1]?.number ?? []) : []));
  const markOf = (entry: Entry): Mark => {
    if (ownOf(entry, usedNotes(plan)).length === 0) return { result: "skipped" };
    const written = plan.written.map(({ print, notes: numbers }) => ({ print, notes: ownOf(entry, numbers) }));
    return { result: "used", written: written.filter((each) => each.notes.length > 0) };
  };
  return new Map(batch.map((entry) => [entryKey(entry), markOf(entry)]));
}

function skippedNotes(batch: Entry[], plan: SoundPlan): CompileReport["skipped"] {
  const skips = plan.edits.filter((edit) => edit.op === "skip");
  return notesOf(batch).flatMap(({ entry, text }, index) => {
    const skip = skips.find(({ notes }) => notes.includes(index + 1));
    return skip && !usedNotes(plan).includes(index + 1) ? { entry: entry.id, text, reason: skip.reason } : [];
  });
}

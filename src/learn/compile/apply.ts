// What becomes of a sound plan: it is written, or drafted, or in a dry run only reported.

import path from "node:path";
import { type Change, foldChanges } from "../../base/changes.ts";
import { changesToDraft } from "../../history/drafts.ts";
import { savePlan } from "../../history/plans.ts";
import type { ModelRun } from "../../model/ask.ts";
import type { RetryState } from "../../model/retry.ts";
import { transact } from "../../project/journal.ts";
import { readDays } from "../../project/logs.ts";
import { readForEdit, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { readVerdicts } from "../../project/verdicts.ts";
import { isDated } from "../../wiki/layout.ts";
import { type Entry, entryKey, uncompiled } from "../../wiki/log.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { stripSources } from "../../wiki/sources.ts";
import { type Decision, deferred } from "./decision.ts";
import { changesToPublish } from "./publish.ts";
import type { CompileReport } from "./report.ts";

/** One run of compile, as it goes. */
export type Run = {
  project: Project;
  model: ModelRun;
  pending: boolean;
  dryRun: boolean;
  startedAt: number;
  retractions: Retractions;
  waiting: Entry[];
  /** The branches that are not merged, by the ids of their entries. */
  unmerged: Map<string, string>;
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

/** Why nothing was written: a file has changed since the model saw it, or a write would get in git's way. */
export type Unwritten = { changedFile: string } | { waits: string };

export function applyOrDraft(run: Run, made: Decision): Unwritten | undefined {
  const { project, report } = run;
  const decision = deferred(made, run.unmerged.get(made.entries[0]?.id ?? ""));
  const { changes, entries, hold } = decision;
  const shrank = !run.pending && (hold !== undefined || changes.some(shrinks));
  const toDrafts = (run.pending || shrank) && changes.length + report.drafted.length > 0;
  const { unwritten } = run.dryRun
    ? { unwritten: undefined }
    : transact(project, () => {
        const unwritten = findObstacle(run, decision, toDrafts);
        const stored = isWorthStoring(project, made, unwritten)
          ? savePlan(project, { ...made, marks: [...made.marks] })
          : [];
        if (unwritten) return { unwritten, changes: stored };
        const written = toDrafts
          ? changesToDraft(project, changes, decision.marks)
          : changesToPublish(project, decision, run.startedAt);
        return { unwritten, changes: [...written, ...stored] };
      });
  if (unwritten) return unwritten;

  if (toDrafts || run.dryRun) run.unwritten.push(...changes);
  if (toDrafts) report.drafted = [...new Set([...report.drafted, ...changes.map(({ file }) => file)])];
  if (shrank) Object.assign(report, { shrank, hold });
  report.changes = foldChanges([...report.changes, ...changes]);
  report.compiled += entries.length;
  report.leftovers.push(...decision.leftovers);
  report.skipped.push(...decision.skipped);
  return undefined;
}

function findObstacle(
  { project, unwritten }: Run,
  { entries, changes }: Decision,
  toDrafts: boolean,
): Unwritten | undefined {
  const waits = project.store.whyEditsWait(toDrafts ? [] : [...changes, ...entries]);
  if (waits) return { waits };
  const still = stillWaiting(project, entries);
  const current = withChanges(project, unwritten);
  const edited = changes.find(({ file, before }) => readForEdit(current, file) !== before);
  const changedFile = (entries.find((entry) => !still.includes(entry)) ?? edited)?.file;
  return changedFile ? { changedFile } : undefined;
}

/** Where a person has edited an article during the call, the model should see that. A forgotten entry leaves no copy. */
function isWorthStoring(project: Project, { entries, replayed }: Decision, unwritten: Unwritten | undefined): boolean {
  const { names } = readVerdicts(project);
  const isForgotten = ({ id, notes }: Entry): boolean =>
    names.has(id) || notes.some(({ number }) => names.has(`${id}#${number}`));
  const editedByHand = unwritten && "changedFile" in unwritten && !isDated(path.basename(unwritten.changedFile));
  return !replayed && !editedByHand && !entries.some(isForgotten);
}

/** Those of the entries that nobody has compiled, edited or forgotten since they were read. */
export function stillWaiting(project: Project, entries: Entry[]): Entry[] {
  const days = entries.map(({ date }) => date);
  const keyOf = (entry: Entry): string => `${entryKey(entry)} ${entry.notes.length}`;
  const waiting = new Set(uncompiled(readDays(project, days)).map(keyOf));
  return entries.filter((entry) => waiting.has(keyOf(entry)));
}

// What a batch of entries comes to, and what becomes of that.

import type { Change } from "../../base/changes.ts";
import { changesToDraft } from "../../history/drafts.ts";
import {
  dropOperation,
  type EntryMark,
  entryIdsOf,
  idOfKey,
  listOperations,
  type Operation,
} from "../../history/operations.ts";
import {
  type Edits,
  marksByKey,
  perform,
  rebaseEntries,
  record,
  type Work,
  withLabels,
} from "../../history/perform.ts";
import { transact } from "../../project/journal.ts";
import { readDays, readVerdicts } from "../../project/logs.ts";
import { readForEdit, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { isDated } from "../../wiki/layout.ts";
import { type Entry, entryKey, uncompiled } from "../../wiki/log.ts";
import type { Mark } from "../../wiki/log-comments.ts";
import { stripSources } from "../../wiki/sources.ts";
import { withoutPrivate } from "../capture/privacy.ts";
import type { SoundPlan } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import type { CompileReport } from "./report.ts";

// A decision comes from the model's plan, or with no call, from an operation in the history.

export type Decision = Edits &
  Pick<CompileReport, "skipped" | "leftovers"> & {
    entries: Entry[];
    reviewReason?: string;
    /** The operation that it repeats. */
    stored?: Operation;
  };

export function decide(entries: Entry[], plan: SoundPlan): Decision {
  const notes = notesOf(entries);
  const used = plan.edits.flatMap((edit) => (edit.op !== "skip" && "notes" in edit ? edit.notes : []));
  /** From numbers in the batch to numbers in the entry. */
  const ownOf = (entry: Entry, numbers: number[]): number[] =>
    numbers.flatMap((n) => (notes[n - 1]?.entry === entry ? (notes[n - 1]?.number ?? []) : []));
  const markOf = (entry: Entry): Mark => {
    if (ownOf(entry, used).length === 0) return { result: "skipped" };
    const written = plan.written.map(({ print, notes: numbers }) => ({ print, notes: ownOf(entry, numbers) }));
    return { result: "used", written: written.filter((each) => each.notes.length > 0) };
  };
  const skips = plan.edits.filter((edit) => edit.op === "skip");
  const skipped = notes.flatMap(({ entry, text }, index) => {
    const skip = skips.find((edit) => edit.notes.includes(index + 1));
    return skip && !used.includes(index + 1) ? { entry: entry.id, text, reason: skip.reason } : [];
  });
  const marks = entries.map((entry): EntryMark => ({ ...markOf(entry), key: entryKey(entry), date: entry.date }));
  const leftovers = plan.oldWording.filter(({ locked }) => locked);
  return { entries, changes: plan.changes, marks, skipped, leftovers, reviewReason: plan.hold };
}

/** The newest compile on this machine of an entry's present wording. */
export function findStored(project: Project, entry: Entry): Operation | undefined {
  return listOperations(project, { kind: "compile", entry: entry.id }).findLast(
    ({ marks, drafts }) => !drafts && marks.some(({ key }) => key === entryKey(entry)),
  );
}

/** For the first of the entries, and the others that were planned with it. Undefined where its old text is gone. */
export function repeatStored(project: Project, waiting: Entry[]): Decision | undefined {
  const [first] = waiting;
  const stored = first && findStored(project, first);
  if (!stored) return undefined;
  const keys = new Set(waiting.map(entryKey));
  const ids = stored.marks.filter(({ key }) => keys.has(key)).map(({ key }) => idOfKey(key));
  const { changes, marks } = rebaseEntries(project, stored, ids);
  const entries = waiting.filter(({ id }) => entryIdsOf({ marks }).includes(id));
  if (!entries.includes(first)) return undefined;
  return { entries, changes, marks, skipped: [], leftovers: [], reviewReason: stored.reviewReason, stored };
}

// A decision is written, or drafted, or held in the history until it may be.

/** `drafted` are the changes of the run's earlier batches that went to drafts. `at` is when the run began. */
export type Settling = { toDrafts: boolean; drafted: Change[]; at: number };
/** Nothing is written where that `waits` for git, or where a file has changed since the model saw it. */
export type Settled = { kind: "done" } | { kind: "waits"; reason: string } | { kind: "outdated"; file: string };

const SHRINK_SHARE = 1 / 3;
const SHRINK_CHARS = 500;

export function shrinks({ before, after }: Change): boolean {
  const size = stripSources(before ?? "").length;
  const lost = size - stripSources(after ?? "").length;
  return lost > size * SHRINK_SHARE && lost > SHRINK_CHARS;
}

export function settle(project: Project, decision: Decision, settling: Settling): Settled {
  const { changes, marks, unmerged, unlabelled, reviewReason, stored } = decision;
  const work: Work = { kind: "compile", at: settling.at, changes, marks, unmerged, unlabelled, reviewReason };
  const labelled = withLabels(decision);
  return transact(project, () => {
    const settled = findObstacle(project, decision.entries, labelled.changes, settling);
    if (settled.kind === "done" && !settling.toDrafts) {
      const replaced = stored?.status === "held" ? [dropOperation(project, stored)] : [];
      return { settled, changes: [...perform(project, work), ...replaced] };
    }
    const held = isWorthHolding(project, decision, settled) ? record(project, { ...work, status: "held" }) : [];
    const drafts = settled.kind === "done" ? changesToDraft(project, labelled.changes, marksByKey(labelled.marks)) : [];
    return { settled, changes: [...drafts, ...held] };
  }).settled;
}

function findObstacle(project: Project, entries: Entry[], changes: Change[], settling: Settling): Settled {
  const reason = project.store.whyEditsWait(settling.toDrafts ? [] : [...changes, ...entries]);
  if (reason) return { kind: "waits", reason };
  const still = stillWaiting(project, entries);
  const current = withChanges(project, settling.drafted);
  const edited = changes.find(({ file, before }) => readForEdit(current, file) !== before);
  const file = (entries.find((entry) => !still.includes(entry)) ?? edited)?.file;
  return file ? { kind: "outdated", file } : { kind: "done" };
}

/** Where a person has edited an article during the call, the model should see that. A forgotten entry leaves no copy. */
function isWorthHolding(project: Project, { entries, stored }: Decision, settled: Settled): boolean {
  const { names } = readVerdicts(project);
  const isForgotten = ({ id, notes }: Entry): boolean =>
    names.has(id) || notes.some(({ number }) => names.has(`${id}#${number}`));
  const editedByHand = settled.kind === "outdated" && project.store.name === "tree" && !isDated(settled.file);
  if (stored || editedByHand || entries.some(isForgotten)) return false;
  return withoutPrivate(project, entries).length === entries.length;
}

/** Those of the entries that nobody has compiled, edited, forgotten or made private since they were read. */
export function stillWaiting(project: Project, entries: Entry[]): Entry[] {
  const keyOf = (entry: Entry): string => `${entryKey(entry)} ${entry.notes.length}`;
  const waiting = new Set(uncompiled(readDays(project, entries)).map(keyOf));
  return withoutPrivate(project, entries).filter((entry) => waiting.has(keyOf(entry)));
}

// What a batch of entries comes to: from the model's plan, or with no call, from an operation in the history.
import { type EntryMark, entryIdsOf, idOfKey, listOperations, type Operation } from "../../history/operations.ts";
import { type Edits, rebaseEntries } from "../../history/perform.ts";
import type { Project } from "../../project/project.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import type { Mark } from "../../wiki/log-comments.ts";
import type { SoundPlan } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import type { CompileReport } from "./report.ts";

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

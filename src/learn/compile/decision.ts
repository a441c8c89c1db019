// What a batch comes to: from the model's plan, or with no call, from one that is stored.

import { isRealChange } from "../../base/changes.ts";
import { listPlans } from "../../history/plans.ts";
import { replayArticles } from "../../history/replay-articles.ts";
import { asUnmerged } from "../../history/unmerged.ts";
import { readForEdit } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { type Entry, entryKey } from "../../wiki/log.ts";
import type { Mark } from "../../wiki/log-comments.ts";
import type { SoundPlan } from "./negotiate.ts";
import { notesOf } from "./plan.ts";
import type { Publication } from "./publish.ts";
import type { CompileReport } from "./report.ts";

/** `hold` says why a person must see the changes first. */
export type Decision = Publication &
  Pick<CompileReport, "skipped" | "leftovers"> & { hold?: string; replayed?: boolean };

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
  const marks = new Map(entries.map((entry) => [entryKey(entry), markOf(entry)]));
  const leftovers = plan.oldWording.filter(({ locked }) => locked);
  return { entries, changes: plan.changes, marks, skipped, leftovers, hold: plan.hold };
}

/** For the first of the entries, and the others that were planned with it. Undefined where its old text is gone. */
export function replayStored(project: Project, entries: Entry[]): Decision | undefined {
  const [first] = entries;
  const plan =
    first && listPlans(project, first.id).find(({ marks }) => marks.some(([key]) => key === entryKey(first)));
  if (!plan) return undefined;
  const stored = new Map(plan.marks);
  const planned = entries.filter((entry) => stored.has(entryKey(entry)));
  const others = [...stored.keys()]
    .map((key) => key.slice(0, 8))
    .filter((id) => !planned.some((entry) => entry.id === id));
  const { changes, redo } = replayArticles(plan.changes, (file) => readForEdit(project, file), others);
  const done = planned.filter(({ id }) => !redo.includes(id));
  if (!done.includes(first)) return undefined;
  const marks = new Map(plan.marks.filter(([key]) => done.some((entry) => entryKey(entry) === key)));
  return { entries: done, changes, marks, skipped: [], leftovers: [], hold: plan.hold, replayed: true };
}

/** The decision for entries from a branch that is not merged. */
export function deferred(decision: Decision, branch: string | undefined): Decision {
  if (!branch) return decision;
  const results = decision.changes.map((change) => asUnmerged(change, branch));
  const superseded = results.flatMap((result) => result.superseded);
  const marks = [...decision.marks].map(([key, mark]): [string, Mark] => {
    const own = superseded.filter(({ by }) => by.length === 0 || by.some((id) => key.startsWith(id)));
    return [key, own.length > 0 ? { ...mark, supersedes: own.map(({ print }) => print) } : mark];
  });
  return { ...decision, changes: results.map(({ change }) => change).filter(isRealChange), marks: new Map(marks) };
}

// The changes that make a plan final: the articles, the marks on the entries, and the backup.
import { readExact } from "../../base/files.ts";
import { readEntries } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import type { Change } from "../../project/state/journal.ts";
import { retract } from "../../project/state/ledger.ts";
import { saveSnapshot } from "../../project/state/snapshots.ts";
import { retractFrom } from "../../wiki/article-edit.ts";
import { findCurated } from "../../wiki/curated.ts";
import type { Page } from "../../wiki/layout.ts";
import { entryKey, type Result } from "../../wiki/log.ts";
import { markEntries } from "../../wiki/log-edit.ts";
import { citesAny } from "../../wiki/sources.ts";

/** By entry key. */
export type Results = Map<string, Result>;

export function changesToMark(project: Project, results: Results): Change[] {
  const logs = readEntries(project).entries.filter((entry) => results.has(entryKey(entry)));
  const marks = [...new Set(logs.map(({ file }) => file))].map((file) => {
    const before = readExact(file);
    return { file, before, after: before && markEntries(file, before, results) };
  });
  const rejected = [...results].flatMap(([key, result]) => (result === "rejected" ? key : []));
  return rejected.length > 0 ? [...marks, retract(project, rejected)] : marks;
}

export function changesToPublish(
  project: Project,
  changes: Change[],
  results: Results,
  runStartedAt: number,
): Change[] {
  const used = [...results].flatMap(([key, result]) => (result === "used" ? key : []));
  const snapshot = saveSnapshot(project, { root: project.root, changes, used }, runStartedAt);
  return [...changes, ...changesToMark(project, results), ...snapshot];
}

/** Removes from the pages the blocks that only the given entries support. A page with broken markers is left alone. */
export function retractionChanges(pages: Page[], ids: Set<string>): Change[] {
  return pages
    .filter(({ text }) => citesAny(text, ids) && !findCurated(text).fault)
    .map(({ file }) => {
      const before = readExact(file);
      return { file, before, after: retractFrom(before, ids) };
    })
    .filter(({ before, after }) => before !== after);
}

// The changes that make a plan final: the articles, the marks on the entries, and the backup.
import { readExact } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import type { Change } from "../state/journal.ts";
import { retract } from "../state/ledger.ts";
import { saveSnapshot } from "../state/snapshots.ts";
import { retractFrom } from "../wiki/article-edit.ts";
import { findCurated } from "../wiki/curated.ts";
import type { Page } from "../wiki/layout.ts";
import { entryKey, type Result, readEntries } from "../wiki/log.ts";
import { markEntries } from "../wiki/log-edit.ts";
import { citesAny } from "../wiki/sources.ts";

/** By entry key. */
export type Results = Map<string, Result>;

export function markChanges(project: Project, results: Results): Change[] {
  const logs = readEntries(project).entries.filter((entry) => results.has(entryKey(entry)));
  const marks = [...new Set(logs.map(({ file }) => file))].map((file) => {
    const before = readExact(file);
    return { file, before, after: before && markEntries(file, before, results) };
  });
  const rejected = [...results].flatMap(([key, result]) => (result === "rejected" ? key : []));
  return rejected.length > 0 ? [...marks, retract(project, rejected)] : marks;
}

export function landChanges(project: Project, changes: Change[], results: Results, runStartedAt: number): Change[] {
  const used = [...results].flatMap(([key, result]) => (result === "used" ? key : []));
  const snapshot = saveSnapshot(project, { root: project.root, changes, used }, runStartedAt);
  return [...changes, ...markChanges(project, results), ...snapshot];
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

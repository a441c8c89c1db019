// The changes that make a plan final: the articles, the marks on the entries, and the backup.

import type { Change } from "../../base/changes.ts";
import { saveSnapshot } from "../../history/snapshots.ts";
import { trackUncommitted } from "../../history/uncommitted.ts";
import { readDays } from "../../project/logs.ts";
import { editFile } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { saveVerdicts } from "../../project/verdicts.ts";
import { type Entry, recordFor } from "../../wiki/log.ts";
import type { Marks } from "../../wiki/log-comments.ts";
import { markEntries } from "../../wiki/log-edit.ts";

/** `changes` are to articles. `entries` are those whose logs to look in for the `marks`. */
export type Publication = { changes: Change[]; entries: Entry[]; marks: Marks };

export function changesToMark(project: Project, entries: Entry[], marks: Marks): Change[] {
  const isMarked = (entry: Entry): boolean => recordFor(entry, (key) => marks.get(key)) !== undefined;
  const days = entries.filter(isMarked).map(({ date }) => date);
  const logs = new Set(readDays(project, days).flatMap((entry) => (isMarked(entry) ? entry.file : [])));
  const changes = [...logs].map((file) => editFile(project, file, (log) => log && markEntries(file, log, marks)));
  const rejected = [...marks].flatMap(([key, { result }]) => (result === "rejected" ? key : []));
  return rejected.length > 0 ? [...changes, ...saveVerdicts(project, rejected)] : changes;
}

export function changesToPublish(project: Project, publication: Publication, runStartedAt: number): Change[] {
  const { changes, entries, marks } = publication;
  const used = [...marks].flatMap(([key, { result }]) => (result === "used" ? key : []));
  const snapshot = saveSnapshot(project, { root: project.root, changes, used }, runStartedAt);
  return [
    ...changes,
    ...changesToMark(project, entries, marks),
    ...snapshot,
    ...trackUncommitted(project, changes, used),
  ];
}

// Where a new entry goes, and the changes that put it there.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { isMerging } from "../../project/checkout.ts";
import { readDays } from "../../project/logs.ts";
import { editFile, readPage, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { saveCopy } from "../../project/state/entry-copies.ts";
import { retractedHere } from "../../project/state/verdicts.ts";
import { MAX_PAGE_BYTES } from "../../wiki/layout.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { appendEntry } from "../../wiki/log-edit.ts";
import { mayHoldConflict } from "../../wiki/markers.ts";

/** Whether the entry is in its day's logs already, or has been forgotten. */
export function isWritten(project: Project, { id, date }: Pick<NewEntry, "id" | "date">): boolean {
  return retractedHere(project).has(id) || readDays(project, [date]).some((entry) => entry.id === id);
}

export function addEntry(project: Project, entry: NewEntry): Change[] {
  if (isWritten(project, entry)) return [];
  // An untracked file of its own neither blocks a merge or rebase nor is lost when one is aborted.
  const shared = project.config.dailyLayout === "day" && !isMerging(project.root) && canAppend(project, entry.date);
  const file = path.join(project.dailyDir, shared ? `${entry.date}.md` : `${entry.date}-${entry.id}.md`);
  return [editFile(project, file, (log) => appendEntry(log, entry)), saveCopy(project, entry)];
}

function canAppend(project: Project, date: string): boolean {
  const info = project.files.info(treePath(project, path.join(project.dailyDir, `${date}.md`)));
  if (!info) return true;
  const log = readPage(project, project.dailyDir, `${date}.md`, MAX_PAGE_BYTES / 2);
  return info.kind === "file" && "text" in log && log.exact !== undefined && !mayHoldConflict(log.text);
}

// Where a new entry goes, and the changes that put it there.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { ownLogOf, record } from "../../history/perform.ts";
import { readDays } from "../../project/logs.ts";
import { editFile, readPage, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { retractedHere } from "../../project/verdicts.ts";
import { MAX_PAGE_BYTES } from "../../wiki/layout.ts";
import { appendEntry, type NewEntry } from "../../wiki/log-edit.ts";
import { mayHoldConflict } from "../../wiki/markers.ts";
import { withEverywhere } from "../compile/branch-labels.ts";

/** Whether the entry is in its day's logs already, or has been forgotten. */
export function isWritten(project: Project, { id, date }: Pick<NewEntry, "id" | "date">): boolean {
  return retractedHere(project).has(id) || readDays(project, [date]).some((entry) => entry.id === id);
}

export function addEntry(project: Project, given: NewEntry): Change[] {
  if (isWritten(project, given)) return [];
  const entry = withEverywhere(project, given);
  const dayLog = path.join(project.dailyDir, `${entry.date}.md`);
  const file = canAppend(project, dayLog) ? dayLog : ownLogOf(project, entry);
  return [editFile(project, file, (log) => appendEntry(log, entry)), ...record(project, { kind: "entry", entry })];
}

/** An untracked file of its own blocks no merge, rebase or stash, and is not lost when one is aborted. */
function canAppend(project: Project, dayLog: string): boolean {
  if (project.config.dailyLayout === "entry" || project.store.whyEditsWait([{ file: dayLog }])) return false;
  const info = project.files.info(treePath(project, dayLog));
  if (!info) return true;
  const log = readPage(project, project.dailyDir, path.basename(dayLog), MAX_PAGE_BYTES / 2);
  return info.kind === "file" && "text" in log && log.exact !== undefined && !mayHoldConflict(log.text);
}

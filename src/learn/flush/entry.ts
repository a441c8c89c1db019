// Where a new entry goes, and the changes that put it there.
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { readNoSymlink } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import { isMerging } from "../../project/checkout.ts";
import { listLogs, readEntries } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import type { Change } from "../../project/state/journal.ts";
import { readRetracted, rememberEntry } from "../../project/state/ledger.ts";
import { dateOfLog, MAX_PAGE_BYTES } from "../../wiki/layout.ts";
import { appendEntry, type NewEntry } from "../../wiki/log-edit.ts";
import { findConflict } from "../../wiki/page.ts";

/** Whether the entry is in its day's logs already, or has been forgotten. */
export function isWritten(project: Project, { id, date }: Pick<NewEntry, "id" | "date">): boolean {
  const logs = listLogs(project).filter((file) => dateOfLog(file) === date);
  return readRetracted(project).has(id) || readEntries(project, logs).entries.some((entry) => entry.id === id);
}

export function addEntry(project: Project, entry: NewEntry): Change[] {
  if (isWritten(project, entry)) return [];
  const dayFile = path.join(project.dailyDir, `${entry.date}.md`);
  // An untracked file of its own neither blocks a merge or rebase nor is lost when one is aborted.
  const shared = project.config.dailyLayout === "day" && !isMerging(project.root) && canAppend(dayFile);
  const file = shared ? dayFile : path.join(project.dailyDir, `${entry.date}-${entry.id}.md`);
  const before = readNoSymlink(file);
  return [{ file, before, after: appendEntry(before, entry) }, rememberEntry(project, entry)];
}

function canAppend(file: string): boolean {
  try {
    const text = readNoSymlink(file) ?? "";
    return Buffer.byteLength(text) < MAX_PAGE_BYTES / 2 && findConflict(toLf(text)) < 0;
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

// What goes into the logs: a new entry, one that was lost, or with no model a raw excerpt.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { readNoSymlink } from "../../base/files.ts";
import { appendLines, spliceLines, toLf } from "../../base/text.ts";
import { findLostEntries, listOrphans } from "../../history/lost.ts";
import { updateOperation } from "../../history/operations.ts";
import { ownLogOf, record } from "../../history/perform.ts";
import { transact } from "../../project/journal.ts";
import { logsOfDays, readDays, retractedHere } from "../../project/logs.ts";
import { editFile, listLogs, readPage, treePath, type WikiFiles } from "../../project/pages.ts";
import { inWorktree, type Project } from "../../project/project.ts";
import { mayHoldConflict } from "../../wiki/article.ts";
import { LOG_IGNORES, MAX_PAGE_BYTES } from "../../wiki/layout.ts";
import { appendEntry, type NewEntry } from "../../wiki/log-edit.ts";
import { escapeMarks } from "../../wiki/notes.ts";
import type { Excerpt } from "../capture/queue.ts";
import { withEverywhere } from "../compile/branch-labels.ts";

/** Whether the entry is in its day's logs already, or has been forgotten. */
export function isWritten(project: Project, { id, date }: Pick<NewEntry, "id" | "date">): boolean {
  return retractedHere(project).has(id) || readDays(project, [{ date }]).some((entry) => entry.id === id);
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

// Entries that a checkout or a removed worktree threw away come back from the history, with no model call.

export function restore(project: Project, entries: NewEntry[]): void {
  for (const entry of entries) transact(project, () => addEntry(project, entry));
}

/** Brings the uncommitted entries of removed worktrees to the main checkout. */
export function keepOrphans(project: Project): void {
  const orphans = listOrphans(project);
  if (orphans.length === 0) return;
  const home = inWorktree(project, project.mainRoot);
  if (home.store.whyEntriesWait()) return;
  const entries = orphans.flatMap(({ entry }) => entry ?? []);
  restore(home, findLostEntries(home, entries));
  transact(home, () => orphans.flatMap((operation) => updateOperation(home, operation, { worktree: "" })));
}

// With no model, an excerpt is also written to the day's raw log, where search finds it and git does not.

const endOf = (id: string): string => `<!-- cwm:raw-end ${id} -->`;
const isHeadOf = (id: string, line: string): boolean => line.startsWith("## ") && line.endsWith(` Raw excerpt ${id}`);

export function addRaw(wiki: Project, id: string, excerpt: Excerpt): Change[] {
  const logs = logsOfDays(listLogs(wiki, "raw"), [excerpt]);
  if (logs.some((log) => readNoSymlink(log)?.includes(endOf(id)))) return [];
  // A day's raw log goes on in another file well before it is too large for search to read.
  const withRoom = logs.find((log) => (wiki.files.info(treePath(wiki, log))?.size ?? 0) < MAX_PAGE_BYTES / 2);
  const file = withRoom ?? path.join(wiki.dailyDir, `${excerpt.date}${logs.length > 0 ? `-${id}` : ""}.raw.md`);
  const before = readNoSymlink(file);
  const quoted = excerpt.messages.map(({ role, text }) => `**${role}:** ${escapeMarks(text)}`.replace(/^/gm, "> "));
  const section = `\n## ${excerpt.time} Raw excerpt ${id}\n\n${quoted.join("\n\n")}\n\n${endOf(id)}`;
  const after = appendLines(before ?? `# ${excerpt.date}\n`, section.split("\n"));
  return [...wiki.store.ignore(wiki.dailyDir, LOG_IGNORES), { file, before, after }];
}

export function removeRaw(wiki: WikiFiles, id: string): Change[] {
  return listLogs(wiki, "raw").flatMap((file) => {
    const before = readNoSymlink(file) ?? "";
    const lines = toLf(before).split("\n");
    const start = lines.findIndex((line) => isHeadOf(id, line));
    const end = lines.indexOf(endOf(id));
    return start >= 0 && end > start ? [{ file, before, after: spliceLines(before, start, end + 1, []) }] : [];
  });
}

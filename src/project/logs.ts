// The project's entries, with this machine's verdicts applied. Only `readEntries` costs more as the years pass.

import { hash } from "../base/hash.ts";
import { dateOfLog, type Page, type Skipped } from "../wiki/layout.ts";
import { type Entry, entriesOf, onlyRemoves, openTodos } from "../wiki/log.ts";
import type { Rooted } from "./journal.ts";
import { listLogs, readLogs, treePath, type WikiFiles } from "./pages.ts";
import { readCache, writeCache } from "./state.ts";
import { readVerdicts, withVerdicts } from "./verdicts.ts";

export type Logs = WikiFiles & Rooted;
export type ReadEntries = { entries: Entry[]; skipped: Skipped[] };

/** By a log's name: its version when it was last found to need nothing. */
type ClosedLogs = Record<string, string>;

const CLOSED_LOGS = "closed-logs.json";

export function entriesIn(project: Logs, logs: Page[]): Entry[] {
  const verdicts = readVerdicts(project);
  return entriesOf(logs).map((entry) => withVerdicts(entry, verdicts));
}

export function readEntries(project: Logs, logs?: string[]): ReadEntries {
  const { pages, skipped } = readLogs(project, logs);
  return { entries: entriesIn(project, pages), skipped };
}

/** The logs of the given `YYYY-MM-DD` days. All copies of an entry are in logs of its own day. */
export function logsOfDays(logs: string[], days: Iterable<string>): string[] {
  const wanted = new Set(days);
  return logs.filter((file) => wanted.has(dateOfLog(file)));
}

export function readDays(project: Logs, days: Iterable<string>): Entry[] {
  return readEntries(project, logsOfDays(listLogs(project), days)).entries;
}

/**
 * The entries of each day on which one waits for compile, has an open todo, or holds forgotten words. The other days
 * are passed over by their files' versions, without reading them.
 */
export function readOpenDays(project: Logs, logs = listLogs(project)): ReadEntries {
  const cache = (project.files.name ?? "") + CLOSED_LOGS;
  const known = readCache<ClosedLogs>(project, cache) ?? {};
  const verdicts = hash([...readVerdicts(project).names].join());
  const closed: ClosedLogs = known.verdicts === verdicts ? known : { verdicts };
  const versions = new Map(logs.map((file) => [file, project.files.info(treePath(project, file))?.version]));
  const nameOf = (file: string): string => file.slice(project.dailyDir.length + 1);
  const unknown = logs.filter((file) => !versions.get(file) || closed[nameOf(file)] !== versions.get(file));
  const toRead = logsOfDays(logs, unknown.map(dateOfLog));
  const { entries, skipped } = readEntries(project, toRead);

  const openDays = new Set([...entries.filter(needsWork), ...skipped].map(({ file }) => dateOfLog(file)));
  const newlyClosed = unknown.filter((file) => !openDays.has(dateOfLog(file)) && versions.get(file));
  for (const file of newlyClosed) closed[nameOf(file)] = versions.get(file) ?? "";
  if (newlyClosed.length > 0) writeCache(project, cache, closed);
  return { entries: entries.filter(({ date }) => openDays.has(date)), skipped };
}

function needsWork(entry: Entry): boolean {
  return (
    !entry.result || entry.remnant || (entry.result === "used" && onlyRemoves(entry)) || openTodos(entry).length > 0
  );
}

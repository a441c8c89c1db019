// The project's entries, with this machine's verdicts applied. Only `readEntries` costs more as the years pass.

import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { USUAL_DEFAULTS } from "../git/branches.ts";
import { dateOfLog, type Page, type Skipped } from "../wiki/layout.ts";
import { asForgotten, type Entry, entriesOf, type LoggedNote, onlyRemoves, openTodos, recordFor } from "../wiki/log.ts";
import { changeTo, type Rooted } from "./journal.ts";
import { listLogs, readLogs, treePath, type WikiFiles } from "./pages.ts";
import { readCache, type Store, statePath, writeCache } from "./state.ts";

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

/** An entry, a mark or a source. `date` is as in `YYYY-MM-DD`. */
export type Dated = { date: string };

/** The logs of the days of these. All copies of an entry are in logs of its own day. */
export function logsOfDays(logs: string[], dated: Dated[]): string[] {
  const wanted = new Set(dated.map(({ date }) => date));
  return logs.filter((file) => wanted.has(dateOfLog(file)));
}

export function readDays(project: Logs, dated: Dated[]): Entry[] {
  return dated.length > 0 ? readEntries(project, logsOfDays(listLogs(project), dated)).entries : [];
}

/**
 * The entries of each day on which one waits for compile, has an open todo, or holds forgotten words. The other days
 * are passed over by their files' versions, without reading them.
 */
export function readOpenDays(project: Logs, logs = listLogs(project)): ReadEntries {
  const cache = (project.files.name ?? "") + CLOSED_LOGS;
  const known = readCache<ClosedLogs>(project, cache) ?? {};
  const verdicts = verdictStamp(project);
  const closed: ClosedLogs = known.verdicts === verdicts ? known : { verdicts };
  const versions = new Map(logs.map((file) => [file, project.files.info(treePath(project, file))?.version]));
  const nameOf = (file: string): string => file.slice(project.dailyDir.length + 1);
  const unknown = logs.filter((file) => !versions.get(file) || closed[nameOf(file)] !== versions.get(file));
  const days = unknown.map((file) => ({ date: dateOfLog(file) }));
  const toRead = logsOfDays(logs, days);
  const { entries, skipped } = readEntries(project, toRead);

  const openDays = new Set([...entries.filter(needsWork), ...skipped].map(({ file }) => dateOfLog(file)));
  const newlyClosed = unknown.filter((file) => !openDays.has(dateOfLog(file)) && versions.get(file));
  for (const file of newlyClosed) closed[nameOf(file)] = versions.get(file) ?? "";
  if (newlyClosed.length > 0) writeCache(project, cache, closed);
  return { entries: entries.filter(({ date }) => openDays.has(date)), skipped };
}

function needsWork(entry: Entry): boolean {
  const awaitsMerge = entry.result === "used" && onlyRemoves(entry);
  return !entry.result || entry.remnant || awaitsMerge || openTodos(entry).length > 0;
}

// What was forgotten or rejected on this machine. It stays so when a checkout throws the mark away.

/**
 * `names` holds the ids of forgotten entries, `id#n` for forgotten notes, and the keys of rejected entries.
 * `prints` has, by entry id, the fingerprints of the blocks that went with what was forgotten. Under
 * `replacingKey(id)` are those of them that had replaced another entry's line.
 */
export type Verdicts = { names: Set<string>; prints: Record<string, string[]> };

const NAMES = "retracted.json";
const PRINTS = "retracted-blocks.json";

export const replacingKey = (id: string): string => `${id} replacing`;

export function readVerdicts(store: Store): Verdicts {
  const names = new Set(readJson<string[]>(statePath(store, NAMES)));
  return { names, prints: (names.size > 0 && readJson<Verdicts["prints"]>(statePath(store, PRINTS))) || {} };
}

export function verdictStamp(store: Store): string {
  return hash([...readVerdicts(store).names].join());
}

/** The entries that were forgotten or rejected whole. */
export function retractedHere(store: Store): Set<string> {
  return new Set([...readVerdicts(store).names].flatMap((name) => (name.includes("#") ? [] : name.replace(/-.*/, ""))));
}

export function saveVerdicts(store: Store, names: string[], prints: Verdicts["prints"] = {}): Change[] {
  const old = readVerdicts(store);
  const all = Object.entries(prints).map(([id, more]) => [id, [...new Set([...(old.prints[id] ?? []), ...more])]]);
  return [
    changeTo(statePath(store, NAMES), JSON.stringify([...new Set([...old.names, ...names])])),
    changeTo(statePath(store, PRINTS), JSON.stringify({ ...old.prints, ...Object.fromEntries(all) })),
  ];
}

/** A rejection yields to a mark that git brought back. Nothing takes `forget` back. */
function withVerdicts(entry: Entry, { names }: Verdicts): Entry {
  if (names.size === 0) return entry;
  if (names.has(entry.id)) return asForgotten(entry);
  const gone = entry.notes.filter(({ number }) => names.has(`${entry.id}#${number}`));
  return {
    ...entry,
    result: entry.result ?? recordFor(entry, (key) => (names.has(key) ? "rejected" : undefined)),
    notes: entry.notes.filter((note) => !gone.includes(note)),
    withdrawn: [...entry.withdrawn, ...gone.map(({ number }) => number)],
    remnant: entry.remnant || gone.length > 0,
  };
}

// What the worker found out about branches, for hooks, which start no git.

/** `merged` holds the ids of entries from other branches that wait for compile, and whose branches are merged. */
export type MergedEntries = { defaultName?: string; merged: string[] };

export const MERGED_ENTRIES = "merged.json";

/** A rule does, and so does a gotcha about files that its branch had not touched. */
export function holdsEverywhere({ meta }: Entry, { kind, number }: LoggedNote): boolean {
  return kind === "rule" || (meta?.everywhere ?? "").split(",").includes(String(number));
}

/** Gives the branch on which alone a note holds, unless that is the default one or is known to be merged. */
export function readUnmergedBranches(store: Store): (entry: Entry, note: LoggedNote) => string | undefined {
  const { defaultName, merged = [] } = readJson<MergedEntries>(statePath(store, MERGED_ENTRIES)) ?? {};
  const defaults = defaultName ? [defaultName] : USUAL_DEFAULTS;
  return (entry, note) => {
    const branch = entry.meta?.branch;
    const isTrueHere = !branch || defaults.includes(branch) || merged.includes(entry.id);
    return isTrueHere || holdsEverywhere(entry, note) ? undefined : branch;
  };
}

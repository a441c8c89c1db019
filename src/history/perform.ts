// Operations as changes to the wiki: when they are first performed, and when they are replayed on another version of it.

import path from "node:path";
import { type Change, foldChanges, isRealChange, twinsIn } from "../base/changes.ts";
import { findCheckout, worktreeName } from "../git/checkout.ts";
import { currentBranch } from "../git/head.ts";
import { type Dated, logsOfDays, saveVerdicts } from "../project/logs.ts";
import {
  asListed,
  editFile,
  listArticleFiles,
  listLogs,
  readForEdit,
  readLogs,
  treePath,
  type WikiFiles,
  withChanges,
} from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { type Entry, entriesOf, entryKey, recordFor } from "../wiki/log.ts";
import type { Mark, Marks } from "../wiki/log-comments.ts";
import { appendEntry, markEntries, type NewEntry } from "../wiki/log-edit.ts";
import { addOperations, type EntryMark, idOfKey, type Operation } from "./operations.ts";
import { type BlockEdit, newlyCited, type Onto, type Rebased, rebase } from "./rebase.ts";
import { asUnmerged } from "./unmerged.ts";

/** What the caller decides of an operation. The rest is known from the project. */
export type Work = Pick<Operation, "kind"> & Partial<Omit<Operation, "id" | "kind" | "worktree" | "store">>;
/** What an operation does to the articles and to their entries. */
export type Edits = Pick<Operation, "changes" | "marks" | "unmerged" | "unlabelled">;

/** The changes to the state that put work into the history, and nothing else. */
export function record(project: Project, ...works: Work[]): Change[] {
  const { root, store } = project;
  const place = { store: store.name, worktree: worktreeName(findCheckout(root)), branch: currentBranch(project) };
  const defaults = { status: "applied" as const, at: Date.now(), changes: [], marks: [], ...place };
  const operations = works.map((work) => ({ ...defaults, ...work }));
  return addOperations(project, operations);
}

/** All that one transaction must write for new work: the articles, the marks in the logs, and the operation. */
export function perform(project: Project, work: Work): Change[] {
  const { changes, marks } = withLabels({ changes: [], marks: [], ...work });
  const written = foldChanges([...changes, ...changesToMark(withChanges(project, changes), marks)]);
  const rejected = marks.filter(({ result }) => result === "rejected").map(({ key }) => key);
  return [
    ...written,
    ...(rejected.length > 0 ? saveVerdicts(project, rejected) : []),
    ...(written.some(isRealChange) ? record(project, work) : []),
  ];
}

/** The edits as they go into the wiki. Those from an unmerged branch stand beside today's lines, with a label. */
export function withLabels({ changes, marks, unmerged, unlabelled }: Edits): Edits {
  if (!unmerged) return { changes, marks };
  const results = changes.map((change) => asUnmerged(change, unmerged, unlabelled));
  const superseded = results.flatMap((result) => result.superseded);
  const withSuperseded = (mark: EntryMark): EntryMark => {
    const own = superseded.filter(({ by }) => by.length === 0 || by.includes(idOfKey(mark.key)));
    return own.length > 0 ? { ...mark, supersedes: own.map(({ print }) => print) } : mark;
  };
  return { changes: results.map(({ change }) => change).filter(isRealChange), marks: marks.map(withSuperseded) };
}

/** How a manifest of drafts holds their marks, each part by the entry's key. */
export type ManifestMarks = {
  entries: Record<string, Mark["result"]>;
  written?: Record<string, Mark["written"]>;
  supersedes?: Record<string, string[]>;
};

export function marksIn({ entries, written, supersedes }: ManifestMarks): Marks {
  const markOf = (key: string, result: Mark["result"]): Mark => ({
    result,
    written: written?.[key],
    supersedes: supersedes?.[key],
  });
  return new Map(Object.entries(entries).map(([key, result]) => [key, markOf(key, result)]));
}

export const marksByKey = (marks: EntryMark[]): Marks => new Map(marks.map(({ key, date: _, ...mark }) => [key, mark]));

/** A mark whose entry is not among `entries` gets no date, and so reaches no log. */
export function marksFor(entries: Entry[], marks: Marks): EntryMark[] {
  return [...marks].map(([key, mark]) => {
    const copies = entries.filter(({ id }) => id === idOfKey(key));
    // To forget one note changes an entry's key, and leaves true what was planned for the others.
    const entry = copies.find(
      (each) => each.withdrawn.length > 0 || recordFor(each, (name) => name === key || undefined),
    );
    return { ...mark, key: entry ? entryKey(entry) : key, date: copies[0]?.date ?? "" };
  });
}

/** The entries of the days, less those in logs that are named for an entry other than `ids`. A busy day has many. */
function entriesOn(wiki: WikiFiles, dated: Dated[], ids?: string[]): Entry[] {
  const mayHold = (file: string): boolean => {
    const [owner] = /(?<=-)[0-9a-f]{8}(?=\.md$)/.exec(file.slice(-"-12345678.md".length)) ?? [];
    return !ids || !owner || ids.includes(owner);
  };
  return dated.length > 0 ? entriesOf(readLogs(wiki, logsOfDays(listLogs(wiki).filter(mayHold), dated)).pages) : [];
}

/** The entries that the marks are for, among others. A person may have written one into another entry's log. */
export function entriesFor(wiki: WikiFiles, marks: EntryMark[]): Entry[] {
  const ids = marks.map(({ key }) => idOfKey(key));
  const likely = entriesOn(wiki, marks, ids);
  return ids.every((id) => likely.some((entry) => entry.id === id)) ? likely : entriesOn(wiki, marks);
}

function changesToMark(wiki: WikiFiles, marks: EntryMark[]): Change[] {
  const byKey = marksByKey(marks);
  const marked = entriesFor(wiki, marks).filter((entry) => byKey.has(entryKey(entry)));
  const logs = new Set(marked.map(({ file }) => file));
  return [...logs].map((file) => editFile(wiki, file, (log) => log && markEntries(file, log, byKey)));
}

/** The log that holds one entry alone. */
export function ownLogOf(wiki: WikiFiles, { date, id }: NewEntry): string {
  return path.join(wiki.dailyDir, `${date}-${id}.md`);
}

/** `rebase`, onto the wiki as it is now. */
export function rebaseOnto(wiki: WikiFiles, changes: Change[], keep?: (edit: BlockEdit) => boolean): Rebased {
  const isAlias = (name: string): boolean => asListed(wiki.files, name) !== name;
  const aliases = twinsIn(changes).filter((file) => isAlias(treePath(wiki, file)));
  const onto: Onto = {
    read: (file) => (aliases.includes(file) ? null : readForEdit(wiki, file)),
    articles: () => listArticleFiles(wiki).filter((file) => isEditable(wiki, file)),
  };
  return rebase(changes, onto, { keep });
}

/** A symlink, or a page that is not UTF-8, is never rewritten. */
export function isEditable(wiki: WikiFiles, file: string): boolean {
  try {
    return readForEdit(wiki, file) !== null;
  } catch {
    return false;
  }
}

/** The part of a compile that comes from the given entries, rebased. An entry with a conflict loses its mark too. */
export function rebaseEntries(wiki: WikiFiles, edits: Edits, ids: string[]): Rebased & { marks: EntryMark[] } {
  const rebased = rebaseOnto(wiki, edits.changes, (edit) => newlyCited(edit).every((id) => ids.includes(id)));
  const failed = rebased.conflicts.flatMap(({ entries }) => entries);
  const marks = edits.marks.filter(({ key }) => ids.includes(idOfKey(key)) && !failed.includes(idOfKey(key)));
  return { ...rebased, marks };
}

/** The operations, in order, on any version of the wiki. What that version has already is not done again. */
export function replay(wiki: WikiFiles, operations: Operation[]): Rebased {
  const replayed: Rebased = { changes: [], conflicts: [] };
  for (const operation of operations) {
    const { changes, conflicts } = replayOne(withChanges(wiki, replayed.changes), operation);
    replayed.changes = foldChanges([...replayed.changes, ...changes]);
    replayed.conflicts.push(...conflicts);
  }
  return { ...replayed, changes: replayed.changes.filter(isRealChange) };
}

function replayOne(wiki: WikiFiles, operation: Operation): Rebased {
  const { entry, kind } = operation;
  if (entry) {
    const isThere = entriesOn(wiki, [entry], [entry.id]).some(({ id }) => id === entry.id);
    const changes = isThere ? [] : [editFile(wiki, ownLogOf(wiki, entry), (log) => appendEntry(log, entry))];
    return { changes, conflicts: [] };
  }
  const edits = withLabels(operation);
  const { changes, conflicts, marks } =
    kind === "compile" && edits.marks.length > 0
      ? replayCompile(wiki, edits)
      : { ...rebaseOnto(wiki, edits.changes), marks: edits.marks };
  return { changes: [...changes, ...changesToMark(withChanges(wiki, changes), marks)], conflicts };
}

/** An entry that is gone, or that has a mark already, brings no lines. */
function replayCompile(wiki: WikiFiles, edits: Edits): Rebased & { marks: EntryMark[] } {
  const keys = new Set(edits.marks.map(({ key }) => key));
  const waiting = entriesFor(wiki, edits.marks).filter((entry) => !entry.result && keys.has(entryKey(entry)));
  if (waiting.length === 0) return { changes: [], conflicts: [], marks: [] };
  const ids = waiting.map(({ id }) => id);
  return rebaseEntries(wiki, edits, ids);
}

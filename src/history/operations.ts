// The one history: each write to the wiki or the logs on this machine is an operation. Undo, drafts, `--again`, the
// news and team mode's proposal are all views of it.

import path from "node:path";
import { type Change, isRealChange } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { groupBy } from "../base/lists.ts";
import { DAY_MS } from "../base/time.ts";
import { changeTo } from "../project/journal.ts";
import { treePath } from "../project/pages.ts";
import { listRecords, recordPath, type Store, statePath } from "../project/state.ts";
import type { Wiki } from "../wiki/layout.ts";
import type { Mark } from "../wiki/log-comments.ts";
import type { NewEntry } from "../wiki/log-edit.ts";

/** What an operation makes of one entry. `key` names the entry's wording, and `date` leads to its log. */
export type EntryMark = Mark & { key: string; date: string };

export type Operation = {
  /** Digits that sort in the order of recording, whatever the clock did. */
  id: string;
  /** `tidy` is bookkeeping, such as closing a todo or reverting a compile. `undo` passes over it. */
  kind: "entry" | "compile" | "mv" | "fix" | "tidy";
  /** A `held` one is paid for but not in the wiki: it waits for git, or for review. */
  status: "held" | "applied" | "undone";
  /** Where it went. One on the user's `branch` is `merged` once the default branch has it. */
  store: "tree" | "branch" | "merged";
  /** Git's name for the linked worktree in which it was made. Empty for the main one. */
  worktree: string;
  branch?: string;
  /** In epoch milliseconds. The batches of one compile share it, and are undone together. */
  at: number;
  /** To articles, and for `mv`, `fix` and `tidy` also to logs. An entry and its marks are not repeated here. */
  changes: Change[];
  /** With the quotes, which no log holds. */
  entry?: NewEntry;
  marks: EntryMark[];
  /** The branch whose label the changes get, as it is not merged. */
  unmerged?: string;
  /** The fingerprints of the blocks that get no such label, as they hold on every branch. */
  unlabelled?: string[];
  /** It only takes such labels off, which each clone does for itself. Alone, it is worth no pull request. */
  confirms?: true;
  /** Why a person must see it first. */
  reviewReason?: string;
  /** It is a set of drafts, put aside while another branch is checked out. */
  drafts?: true;
  /** The id of a forgotten entry. The changes put back the lines that it had replaced. */
  forgets?: string;
};

/** All but `last` are read from the files' names, so that a hook opens only the operations that it needs. */
export type Filter = Partial<Pick<Operation, "status" | "store" | "worktree">> & {
  kind?: Operation["kind"] | Operation["kind"][];
  /** The id of an entry that it adds or marks. */
  entry?: string;
  after?: string;
  outsideWorktrees?: string[];
  last?: number;
};

type History = Store & Wiki;

const FOLDER = "history";
/** Entries never expire. Old ones are kept here in a file for each year, so that the state's files stay few. */
const ARCHIVE = "history-archive";
export const DAYS_BEFORE_ARCHIVE = 60;
/** Of the operations that only copy what git holds by then, or what can be compiled again. */
const KEPT_OPERATIONS = 200;
/** A file's name holds at most 255 bytes. */
const MAX_NAMED_ENTRIES = 20;

export const idOfKey = (key: string): string => key.slice(0, key.indexOf("-"));

/** The ids of the entries that an operation adds or marks. */
export function entryIdsOf({ entry, marks, forgets }: Pick<Operation, "entry" | "marks" | "forgets">): string[] {
  const own = entry?.id ?? forgets;
  return own ? [own] : [...new Set(marks.map(({ key }) => idOfKey(key)))];
}

const tagOf = (worktree: string): string => hash(worktree, 6);

function nameOf(operation: Operation): string {
  const { id, kind, status, store, worktree } = operation;
  const entries = entryIdsOf(operation);
  const named = entries.length > MAX_NAMED_ENTRIES ? ["many"] : entries;
  return [id, kind, status, store, tagOf(worktree), ...named].join("-");
}

function matches(name: string, filter: Filter): boolean {
  const [id = "", kind, status, store, tag, ...entries] = name.split("-");
  const fits = (wanted: string | string[] | undefined, found = ""): boolean =>
    !wanted || [wanted].flat().includes(found);
  return (
    fits(filter.kind, kind) &&
    fits(filter.status, status) &&
    fits(filter.store, store) &&
    id > (filter.after ?? "") &&
    (filter.worktree === undefined || tagOf(filter.worktree) === tag) &&
    !filter.outsideWorktrees?.some((worktree) => tagOf(worktree) === tag) &&
    (!filter.entry || entries.includes(filter.entry) || entries.includes("many"))
  );
}

/** Oldest first, without the archive. Their paths are stored from the root, and given absolute for this worktree. */
export function listOperations(history: History, filter: Filter = {}): Operation[] {
  const names = listRecords(history, FOLDER).filter((name) => matches(name, filter));
  return names.slice(-(filter.last ?? names.length)).flatMap((name) => readOperation(history, name) ?? []);
}

/** It changes when an operation comes or goes, or changes its status or its store. */
export const historyStamp = (store: Store): string => hash(listRecords(store, FOLDER).join());

function readOperation(history: History, name: string): Operation | undefined {
  const stored = readJson<Operation>(recordPath(history, FOLDER, name));
  if (!stored) return undefined;
  const changes = stored.changes.map((change) => ({ ...change, file: path.resolve(history.root, change.file) }));
  return { ...stored, changes };
}

function save(history: History, operation: Operation): Change {
  const changes = operation.changes.map((change) => ({ ...change, file: treePath(history, change.file) }));
  return changeTo(recordPath(history, FOLDER, nameOf(operation)), JSON.stringify({ ...operation, changes }));
}

/** The changes to the state that add operations, in this order. Call it once in a transaction. */
export function addOperations(history: History, operations: Omit<Operation, "id">[]): Change[] {
  const newest = Number.parseInt(listRecords(history, FOLDER).at(-1) ?? "0", 10);
  const first = Math.max(Date.now(), newest + 1);
  return operations.map((operation, index) => {
    const changes = operation.changes.filter(isRealChange);
    return save(history, { ...operation, changes, id: String(first + index) });
  });
}

export function updateOperation(history: History, operation: Operation, update: Partial<Operation>): Change[] {
  const [removed, saved] = [dropOperation(history, operation), save(history, { ...operation, ...update })];
  return removed.file === saved.file ? [saved] : [saved, removed];
}

export function dropOperation(history: History, operation: Operation): Change {
  return changeTo(recordPath(history, FOLDER, nameOf(operation)), null);
}

const readArchive = (store: Store, year: string): NewEntry[] => readJson(recordPath(store, ARCHIVE, year)) ?? [];

/** Each entry that was written on this machine, as it was then. A checkout can throw a log away, but not these. */
export function listWrittenEntries(history: History): NewEntry[] {
  const archived = listRecords(history, ARCHIVE).flatMap((year) => readArchive(history, year));
  const recent = listOperations(history, { kind: "entry" }).flatMap(({ entry }) => entry ?? []);
  return [...new Map([...archived, ...recent].map((entry) => [entry.id, entry])).values()];
}

/** Changes each archived entry. Undefined drops one. */
export function editArchive(store: Store, edit: (entry: NewEntry) => NewEntry | undefined): Change[] {
  return listRecords(store, ARCHIVE).map((year) => {
    const edited = readArchive(store, year).map(edit);
    return changeTo(recordPath(store, ARCHIVE, year), JSON.stringify(edited.filter(Boolean)));
  });
}

export function addToArchive(store: Store, entries: NewEntry[]): Change[] {
  return [...groupBy(entries, ({ date }) => date.slice(0, 4))].map(([year, added]) =>
    changeTo(recordPath(store, ARCHIVE, year), JSON.stringify([...readArchive(store, year), ...added])),
  );
}

/** Archives old entries, and drops the oldest of the other operations. What exists nowhere else stays as it is. */
export function expireOperations(history: History, now: number): Change[] {
  const isSettled = (name: string): boolean => !matches(name, { store: "branch", status: "applied" });
  const read = (names: string[]): Operation[] => names.flatMap((name) => readOperation(history, name) ?? []);
  const names = listRecords(history, FOLDER).filter(isSettled);
  const isOld = (name: string): boolean => now - Number.parseInt(name, 10) > DAYS_BEFORE_ARCHIVE * DAY_MS;
  // A linked worktree's entries stay, in case that is removed before they are committed.
  const entries = read(names.filter((name) => matches(name, { kind: "entry", worktree: "" }) && isOld(name)));
  const others = read(names.filter((name) => !matches(name, { kind: "entry" })).slice(0, -KEPT_OPERATIONS));
  const archived = entries.flatMap(({ entry }) => entry ?? []);
  const expired = [...entries, ...others.filter(({ drafts }) => !drafts)];
  return [...addToArchive(history, archived), ...expired.map((operation) => dropOperation(history, operation))];
}

/** The id of the last operation that the user has been told of. */
export const toldPath = (store: Store): string => statePath(store, "told");

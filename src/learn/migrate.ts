// The only code that reads the records of format 1 which the state no longer has. An older hook or worker may still be
// running, and writing more of them. So they are taken in whenever they are found.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { isFolder, listNames, readJsonIfSound, removeFile } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { DAY_MS } from "../base/time.ts";
import { findCheckout, worktreeName } from "../git/checkout.ts";
import {
  addOperations,
  addToArchive,
  DAYS_BEFORE_ARCHIVE,
  idOfKey,
  listOperations,
  type Operation,
  toldPath,
} from "../history/operations.ts";
import { type ManifestMarks, marksFor, marksIn } from "../history/perform.ts";
import { readPlaces } from "../project/identity.ts";
import { changeTo, transact } from "../project/journal.ts";
import { withWriteLock } from "../project/lock.ts";
import { readEntries } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { listRecords, readStateLines, recordPath, type Store, statePath } from "../project/state.ts";
import { DRAFTS_FOLDER } from "../wiki/layout.ts";
import type { Mark } from "../wiki/log-comments.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { type Cursor, moveCursor } from "./capture/cursors.ts";
import { findPrivate, markPrivate, readMark } from "./capture/privacy.ts";
import { type OpenSession, readOrDiscard, recordSession } from "./capture/session-records.ts";

/** Files and folders of the state, which the history has replaced. */
const OLD_HISTORY = [
  "entries",
  "plans",
  "snapshots",
  "uncommitted",
  "shelved-drafts",
  "worktree-entries.json",
  "news.log",
];

export function migrate(project: Project): void {
  takeInSessions(project);
  migrateHistory(project);
}

/** One transaction adds the operations and removes the old records, so a kill loses and repeats nothing. */
export function migrateHistory(project: Project): void {
  if (!listNames(project.stateDir).some((name) => OLD_HISTORY.includes(name))) return;
  const old = OLD_HISTORY.map((name) => statePath(project, name));
  const filesAt = (name: string): string[] =>
    isFolder(name) ? listNames(name).map((file) => path.join(name, file)) : [name];
  withWriteLock(project, () => {
    transact(project, () => [...takeInHistory(project), ...old.flatMap(filesAt).map((file) => changeTo(file, null))]);
    for (const folder of old) fs.rmSync(folder, { recursive: true, force: true });
  });
}

/** A record that is damaged counts as none. */
function readOldFolder<T>(project: Project, folder: string): { name: string; record: T }[] {
  return listRecords(project, folder).flatMap((name) => {
    const record = readJsonIfSound<T>(recordPath(project, folder, name));
    return record ? { name, record } : [];
  });
}

type Taken = Omit<Operation, "id">;
type OldPlan = { changes: Change[]; marks: [string, Mark][]; hold?: string };
type OldSnapshot = { root: string; changes: Change[]; used: string[] };
type OldShelf = { branch: string; files: [string, string][] };

const IN_TREE = { status: "applied", store: "tree", worktree: "", changes: [], marks: [] } satisfies Partial<Taken>;

function takeInHistory(project: Project): Change[] {
  const copies = readOldFolder<NewEntry | NewEntry[]>(project, "entries").map(({ record }) => record);
  const news = new Set(readStateLines(project, "news.log").map((line) => line.split(" ")[0]));
  const single = copies.filter((copy): copy is NewEntry => !Array.isArray(copy));
  const all = entryOperations(project, single);
  // An operation's age counts from now, so years of entries would each keep a file for weeks.
  const isOld = ({ at, worktree, entry }: Taken): boolean =>
    !worktree && !news.has(entry?.id) && Date.now() - at > DAYS_BEFORE_ARCHIVE * DAY_MS;
  const archived = all.filter(isOld).flatMap(({ entry }) => entry ?? []);
  const entries = all.filter((operation) => !isOld(operation));
  const untold = entries.filter(({ entry }) => news.has(entry?.id));
  const told = [...editOperations(project), ...entries.filter((operation) => !untold.includes(operation))];
  // In team mode none of this went into the work tree. What is not merged, the branch store takes from the old branch.
  const store = project.store.name === "tree" ? "tree" : "merged";
  const operations = [...told, ...untold].map((operation): Taken => ({ ...operation, store }));
  const added = addOperations(project, operations);
  const lastTold = listOperations(project, { last: 1 }).length === 0 ? added[told.length - 1] : undefined;
  return [
    ...added,
    ...addToArchive(project, [...copies.filter((copy) => Array.isArray(copy)).flat(), ...archived]),
    ...(lastTold ? [changeTo(toldPath(project), JSON.parse(lastTold.after ?? "").id)] : []),
  ];
}

/** Format 1 knew a worktree by its path. */
function worktreeAt(project: Project, root: string): string {
  const place = readPlaces(project.stateDir).find((each) => each.root === root);
  if (place) return place.worktree ?? "";
  return fs.existsSync(root) ? worktreeName(findCheckout(root)) : path.basename(root);
}

function entryOperations(project: Project, entries: NewEntry[]): Taken[] {
  const idsByRoot = readJsonIfSound<Record<string, string[]>>(statePath(project, "worktree-entries.json")) ?? {};
  const operations = entries.map((entry): Taken => {
    const [root] = Object.entries(idsByRoot).find(([, ids]) => ids.includes(entry.id)) ?? [];
    const at = Date.parse(`${entry.date}T${entry.time}`);
    return { ...IN_TREE, kind: "entry", at, entry, worktree: root ? worktreeAt(project, root) : "" };
  });
  return operations.sort((a, b) => a.at - b.at);
}

/** A snapshot is what `undo` took back. A plan is held for replay, unless it alone has lines that no commit holds. */
function editOperations(project: Project): Taken[] {
  const { entries } = readEntries(project);
  const plans = readOldFolder<OldPlan>(project, "plans");
  const planned = new Map(plans.flatMap(({ record }) => record.marks));
  const below = (root: string, changes: Change[]): Change[] =>
    changes.map((change) => ({
      ...change,
      file: path.resolve(project.root, path.relative(root, path.resolve(root, change.file))),
    }));

  const snapshots = readOldFolder<OldSnapshot>(project, "snapshots").map(({ name, record }): Taken => {
    const marks = new Map(record.used.map((key): [string, Mark] => [key, planned.get(key) ?? { result: "used" }]));
    return {
      ...IN_TREE,
      kind: marks.size > 0 ? "compile" : "mv",
      at: Number(name),
      worktree: worktreeAt(project, record.root),
      changes: below(record.root, record.changes),
      marks: marksFor(entries, marks),
    };
  });
  const undoable = new Set(snapshots.flatMap(({ marks }) => marks.map(({ key }) => idOfKey(key))));
  const uncommitted = readUncommitted(project);
  const fromPlans = plans.map(({ name, record }): Taken => {
    const ids = record.marks.map(([key]) => idOfKey(key)).filter((id) => !undoable.has(id));
    const worktree = ids.map((id) => uncommitted.get(id)).find((each) => each !== undefined);
    return {
      ...IN_TREE,
      ...(worktree === undefined ? { status: "held" } : { worktree }),
      kind: "compile",
      at: Number.parseInt(name, 10),
      changes: below(project.root, record.changes),
      marks: marksFor(entries, new Map(record.marks)),
      reviewReason: record.hold,
    };
  });
  const shelves = readOldFolder<OldShelf>(project, "shelved-drafts").map(({ record }): Taken => {
    const { changes, marks } = readShelf(project, record);
    const held = { status: "held", drafts: true, branch: record.branch } as const;
    return { ...IN_TREE, ...held, kind: "compile", at: Date.now(), changes, marks: marksFor(entries, marks) };
  });
  return [...[...snapshots, ...fromPlans].sort((a, b) => a.at - b.at), ...shelves];
}

/** By entry id, the worktree in which its lines were not known to be committed. */
function readUncommitted(project: Project): Map<string, string> {
  const roots = [project.root, ...readPlaces(project.stateDir).map(({ root }) => root)];
  const pairs = roots.flatMap((root) => {
    const lines = readJsonIfSound<{ id: string }[]>(recordPath(project, "uncommitted", hash(root, 8))) ?? [];
    return lines.map(({ id }): [string, string] => [id, worktreeAt(project, root)]);
  });
  return new Map(pairs);
}

/** A shelf held the files of `_pending/` as they were. */
function readShelf(project: Project, { files }: OldShelf): { changes: Change[]; marks: Map<string, Mark> } {
  const texts = new Map(files.map(([name, text]) => [name.split(`${DRAFTS_FOLDER}/`).at(-1) ?? "", text]));
  const manifest: ManifestMarks & { bases: Record<string, string | null> } = JSON.parse(
    texts.get("manifest.json") ?? "",
  );
  texts.delete("manifest.json");
  const changes = [...texts].map(([name, after]) => ({
    file: path.join(project.knowledgeDir, name),
    before: manifest.bases[name] ?? null,
    after,
  }));
  return { changes, marks: marksIn(manifest) };
}

// The part of the migration that takes in format 1's records of sessions. Older hooks write those with no lock, so
// each is taken in and removed by itself. Taking one in twice does no harm.

export function takeInSessions(store: Store): void {
  sharePrivateMarks(store);
  takeEach<Cursor>(store, "cursors", (cursor, session) => moveCursor(store, session, cursor));
  takeEach<OpenSession>(store, "sessions", (session) => {
    if (!findPrivate(store, session.id)) recordSession(store, session, { kind: "open" });
  });
  takeEach<OpenSession & { doubt?: string; format: string }>(store, "uncaptured", ({ doubt, format, ...session }) => {
    recordSession(store, session, doubt ? { kind: "held", doubt } : { kind: "unknown-format", format });
  });
}

function takeEach<T>(store: Store, folder: string, takeIn: (record: T, name: string) => void): void {
  for (const name of listRecords(store, folder)) {
    const file = recordPath(store, folder, name);
    const record = readOrDiscard<T>(file);
    if (record) takeIn(record, name);
    removeFile(file);
  }
}

/** The first release kept a mark in its own project's state. It stays there, for a worker of that release to find. */
function sharePrivateMarks(store: Store): void {
  const states = path.dirname(store.stateDir);
  for (const name of listNames(states)) {
    const other = { stateDir: path.join(states, name) };
    for (const id of listRecords(other, "private")) {
      const shared = findPrivate(store, id);
      if (!shared || shared.held) markPrivate(store, readMark(other, id));
    }
  }
}

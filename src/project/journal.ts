// Every write that must land whole goes through `transact`: capture, flush, compile, review, undo and forget.

import fs from "node:fs";
import path from "node:path";
import { type Change, isRealChange, twinsIn } from "../base/changes.ts";
import { UserError, unless } from "../base/errors.ts";
import {
  isInside,
  listNames,
  readExact,
  readJson,
  removeFile,
  syncFolder,
  temporaryOf,
  writeAtomic,
} from "../base/files.ts";
import { withWriteLock } from "./lock.ts";
import { currentPath } from "./places.ts";
import { type Store, statePath } from "./state.ts";

/** A store's part in a transaction. `refresh` comes before the plan reads. `write` hands on what belongs on the disk. */
export type Writer = { refresh(): void; write(changes: Change[], toDisk: (changes: Change[]) => void): void };
export type Rooted = Store & { root: string; store?: Writer };
type Journal = { root: string; changes: Change[] };

const JOURNAL = "journal.json";

export function changeTo(file: string, after: string | null): Change {
  return { file, before: readExact(file), after };
}

export function hasOpenJournal(store: Store): boolean {
  return fs.existsSync(statePath(store, JOURNAL));
}

/**
 * Under the write lock: completes an open journal, asks `plan` for the changes, and writes all of them or none.
 * It returns the plan, less the changes that change nothing. A plan may carry results beside its `changes`.
 */
export function transact<Plan extends { changes: Change[] }>(project: Rooted, plan: () => Plan): Plan;
export function transact(project: Rooted, plan: () => Change[]): Change[];
export function transact(project: Rooted, plan: () => Change[] | { changes: Change[] }): unknown {
  return withWriteLock(project, () => {
    const open = readJson<Journal>(statePath(project, JOURNAL));
    if (open) recover(project, open);
    project.store?.refresh();
    const planned = plan();
    const changes = (Array.isArray(planned) ? planned : planned.changes).filter(isRealChange);
    if (project.store) project.store.write(changes, (forDisk) => writeAll(project, forDisk));
    else writeAll(project, changes);
    return Array.isArray(planned) ? changes : { ...planned, changes };
  });
}

function writeAll(project: Rooted, changes: Change[]): void {
  if (changes.length === 0) return;
  if (!fs.existsSync(project.root) && changes.some((change) => !isInside(project.stateDir, change.file))) {
    throw new UserError(`${project.root} is gone. Its work waits for the next session in the project.`);
  }
  const file = statePath(project, JOURNAL);
  const twins = twinsIn(changes);
  // Were the new spelling written first, the removal of the old one could take it too.
  const rank = (change: Change): number => (change.after === null && twins.includes(change.file) ? 0 : 1);
  const ordered = changes.toSorted((a, b) => rank(a) - rank(b));
  writeAtomic(file, JSON.stringify({ root: project.root, changes: ordered } satisfies Journal));
  syncFolder(project.stateDir);
  apply(file, ordered);
}

export function completeJournal(project: Rooted): void {
  if (hasOpenJournal(project)) transact(project, () => []);
}

/** Goes forward, unless someone has since changed a file still to be written: then back, and the work is redone. */
function recover(project: Rooted, open: Journal): void {
  const journalFile = statePath(project, JOURNAL);
  // The project's folder may have moved since.
  const root = currentPath(project, open.root);
  const changes = open.changes.map((change) => ({ ...change, file: currentPath(project, change.file) }));
  for (const { file } of changes) removeFile(temporaryOf(file));
  const twins = twinsIn(changes);
  const missing = changes.filter((change) => !hasLanded(change, currentText(change.file, twins)));
  const isUntouched = missing.every(({ file, before }) => currentText(file, twins) === before);
  if (isUntouched && fs.existsSync(root)) apply(journalFile, changes, missing);
  else rollBack(journalFile, changes);
}

/** True also where a person has edited the file since, around the lines that the change added. */
function hasLanded({ before, after }: Change, current: string | null | undefined): boolean {
  if (current === after) return true;
  if (current === before || !current || !after) return false;
  const old = new Set(before?.split("\n"));
  const now = new Set(current.split("\n"));
  const added = after.split("\n").filter((line) => !old.has(line));
  return added.length > 0 && added.every((line) => now.has(line));
}

function apply(journalFile: string, changes: Change[], missing = changes): void {
  try {
    for (const { file, after } of missing) put(file, after);
  } catch (error) {
    rollBack(journalFile, changes);
    throw error;
  }
  // After a power cut, the journal must not be gone while one of its renames is.
  for (const folder of new Set(changes.map(({ file }) => path.dirname(file)))) syncFolder(folder);
  removeFile(journalFile);
}

/** If this fails too, the journal stays open for the next writer. */
function rollBack(journalFile: string, changes: Change[]): void {
  const twins = twinsIn(changes);
  for (const { file, before, after } of changes.toReversed()) {
    if (currentText(file, twins) === after) put(file, before);
  }
  removeFile(journalFile);
}

/** Undefined for a file that is no longer UTF-8, which equals neither side of a change. */
function currentText(file: string, twins: string[]): string | null | undefined {
  if (twins.includes(file) && !listNames(path.dirname(file)).includes(path.basename(file))) return null;
  return unless(UserError, () => readExact(file));
}

function put(file: string, text: string | null): void {
  if (text === null) removeFile(file);
  else writeAtomic(file, text);
}

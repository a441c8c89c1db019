// The live operations: those of the user's branch that the default branch lacks. What a session reads, the proposal
// and `share --here` are these same operations, put on three versions of the wiki.

import { type Change, foldChanges, isRealChange } from "../base/changes.ts";
import { UserError, unless } from "../base/errors.ts";
import { entryIdsOf, idOfKey, listOperations, type Operation } from "../history/operations.ts";
import type { Conflict } from "../history/outcome.ts";
import { entriesFor, ownLogOf, replay } from "../history/perform.ts";
import { blockEdits, newlyCited, type Rebased } from "../history/rebase.ts";
import { planRetraction } from "../history/retract.ts";
import { readVerdicts } from "../project/logs.ts";
import { treePath, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { parseArticle, wordsOfBlock } from "../wiki/article.ts";
import { isDated } from "../wiki/layout.ts";
import { type Entry, entryKey, parseLog } from "../wiki/log.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { printOfHead } from "../wiki/provenance.ts";
import { citesRetracted, findRetracted, type Retractions, retractFrom } from "../wiki/retraction.ts";
import { triggersOf } from "../wiki/triggers.ts";
import { type Push, readTeamRecord } from "./record.ts";

/** `operations` are those that changed something. */
export type Applied = Rebased & { operations: Operation[] };
/** What is left out: entries whose words must stay on this machine, and operations by their ids. */
type Omissions = { isWithheld?: (entry: Entry) => boolean; skipped?: string[] };

/**
 * In the order in which they apply. What the remote has comes first, so a reviewer's edit wins over a later one of the
 * user's. An undone operation stays, beside its inverse, as a reviewer may yet merge an earlier push.
 */
export function listLive(project: Project): Operation[] {
  const pushed = readTeamRecord(project).pushes.flatMap(({ operations }) => operations);
  const rank = ({ id }: Operation): number => (pushed.includes(id) ? pushed.indexOf(id) : pushed.length);
  return listOperations(project, { store: "branch" })
    .filter(({ status, forgets }) => status !== "held" && !forgets)
    .sort((a, b) => rank(a) - rank(b));
}

export function filesOf(wiki: Project, { entry, changes }: Operation): string[] {
  return entry ? [ownLogOf(wiki, entry)] : changes.map(({ file }) => file);
}

const entriesOfNewLog = ({ file, before, after }: Change): Entry[] =>
  before === null && isDated(file) ? parseLog(file, after) : [];

/** What was taken in from the work tree, or from a commit, brings its entries as whole logs. */
export function entriesAddedBy({ entry, changes }: Operation): (NewEntry | Entry)[] {
  return entry ? [entry] : changes.flatMap(entriesOfNewLog);
}

/** The live operations that a version of the wiki lacks, put on it, with this machine's verdicts. */
export function applyLive(wiki: Project, { isWithheld = () => false, skipped = [] }: Omissions): Applied {
  const live = listLive(wiki);
  const passed = new Set([...findLanded(wiki, live, readTeamRecord(wiki).pushes), ...skipped]);
  const marks = live.flatMap((operation) => operation.marks);
  const withheld: Retractions = new Map();
  const withholdLines = (id: string): void => {
    const written = marks.flatMap((mark) => (idOfKey(mark.key) === id && mark.written) || []);
    withheld.set(id, { whole: true, said: "", prints: new Set(written.map(({ print }) => print)) });
  };
  const addsWithheld = (change: Change): boolean => {
    const entries = entriesOfNewLog(change);
    if (entries.length === 0 || !entries.every(isWithheld)) return false;
    for (const { id } of entries) withholdLines(id);
    return true;
  };
  const applied: Applied = { changes: [], conflicts: [], operations: [] };
  for (const operation of live.filter(({ id }) => !passed.has(id))) {
    if (isBuiltOn(operation, withheld)) for (const id of entryIdsOf(operation)) withholdLines(id);
    const replayed = tryReplay(withChanges(wiki, applied.changes), withoutEntries(operation, withheld));
    const changes = replayed.changes.filter((change) => !addsWithheld(change));
    applied.changes = foldChanges([...applied.changes, ...changes]);
    applied.conflicts.push(...replayed.conflicts);
    if (changes.length > 0) applied.operations.push(operation);
  }
  const retracted = readVerdicts(wiki).names.size > 0 ? planRetraction(withChanges(wiki, applied.changes)).changes : [];
  return { ...applied, changes: foldChanges([...applied.changes, ...retracted]).filter(isRealChange) };
}

/** A withheld entry's lines stay out by themselves, as its log does. A move leaves out what `forget` would. */
function withoutEntries(operation: Operation, withheld: Retractions): Operation {
  const { kind, changes, marks } = operation;
  if (kind === "mv") {
    const without = (text: string | null): string | null => retractFrom(text, withheld);
    const open = changes.map(({ file, before, after }) => ({ file, before: without(before), after: without(after) }));
    return { ...operation, changes: open.filter(isRealChange) };
  }
  const ids = entryIdsOf(operation);
  if (ids.length === 0 || !ids.every((id) => withheld.has(id))) return operation;
  return { ...operation, changes: [], marks: marks.filter(({ result }) => result === "skipped") };
}

/** A compile that builds on withheld lines may tell of them, so its entries go as notes. */
function isBuiltOn({ kind, changes }: Operation, withheld: Retractions): boolean {
  return kind === "compile" && changes.some((change) => buildsOn(change, withheld));
}

/** Whether a change begins or sums up a page with withheld lines, shares such a line, or needs a heading that they alone had. */
function buildsOn(change: Change, withheld: Retractions): boolean {
  const [before, after] = [change.before ?? "", change.after ?? ""];
  if (!citesRetracted(`${before}\n${after}`, withheld)) return false;
  if (change.before === null) return true;
  const headOf = (text: string): string => [printOfHead(text), ...triggersOf(text)].join();
  if (citesRetracted(before, withheld) && headOf(before) !== headOf(after)) return true;
  const theirHeadings = findRetracted(parseArticle(before), withheld).removed.flatMap(
    ({ heading }) => heading?.text ?? [],
  );
  const { blocks } = parseArticle(after);
  return blockEdits([change]).some((edit) => {
    if (newlyCited(edit).every((id) => withheld.has(id))) return false;
    const { section = [] } = blocks.find(({ words }) => words === wordsOfBlock(edit.text)) ?? {};
    return citesRetracted(`${edit.old} ${edit.text}`, withheld) || section.some((each) => theirHeadings.includes(each));
  });
}

/** A page that cannot be rewritten, such as a symlink, is a conflict like any other. */
function tryReplay(wiki: Project, operation: Operation): Rebased {
  const conflict: Conflict = { file: filesOf(wiki, operation)[0] ?? "", entries: [] };
  return unless(UserError, () => replay(wiki, [operation])) ?? { changes: [], conflicts: [conflict] };
}

/** The ids of the operations that a version of the wiki has, or that a reviewer saw and left out of it. */
export function findLanded(wiki: Project, operations: Operation[], pushes: Push[]): Set<string> {
  const arrived = operations.filter((operation) => hasItsLog(wiki, operation)).map(({ id }) => id);
  // Whoever merged an entry saw the push that first held it, and all earlier ones. They may have seen no later one.
  const lastSeen = pushes.findLastIndex((push) => push.operations.some((id) => arrived.includes(id)));
  const landed = new Set([...arrived, ...pushes.slice(0, lastSeen + 1).flatMap((push) => push.operations)]);
  // An operation that builds on an open one has nothing to do without it, and yet has not landed.
  const open = new Set<string>();
  for (const operation of operations.filter(({ id }) => !landed.has(id))) {
    const files = filesOf(wiki, operation);
    const needs = operation.kind === "compile" ? entryIdsOf(operation) : files;
    if (!needs.some((name) => open.has(name)) && isDone(wiki, operation)) landed.add(operation.id);
    else for (const name of operation.entry ? [...files, operation.entry.id] : files) open.add(name);
  }
  return landed;
}

/** Whether the wiki has a log that the operation made. Every kind of merge keeps those. */
function hasItsLog(wiki: Project, { entry, changes }: Operation): boolean {
  const holds = (file: string, id: string): boolean => wiki.files.read(treePath(wiki, file))?.includes(id) ?? false;
  if (entry) return holds(ownLogOf(wiki, entry), entry.id);
  return changes.flatMap(entriesOfNewLog).some(({ file, id }) => holds(file, id));
}

function isDone(wiki: Project, operation: Operation): boolean {
  const { kind, marks, changes } = operation;
  const entries = entriesFor(wiki, marks);
  const isMarked = (key: string): boolean =>
    entries.some(
      (entry) => entry.result && (entry.result === "forgotten" ? entry.id === idOfKey(key) : entryKey(entry) === key),
    );
  if (!marks.every(({ key }) => isMarked(key))) return false;
  if (kind === "compile" && marks.length > 0) return true;
  // A reviewer may have edited what was moved, so a move is known by the files that it makes and removes.
  const moved = kind === "mv" ? changes.filter(({ before, after }) => before === null || after === null) : [];
  const isInPlace = ({ file, after }: Change): boolean =>
    Boolean(wiki.files.info(treePath(wiki, file))) === (after !== null);
  if (moved.length > 0 && moved.every(isInPlace)) return true;
  const left = tryReplay(wiki, operation);
  return left.changes.length + left.conflicts.length === 0;
}

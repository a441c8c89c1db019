// Work that reached the user's branch by another way becomes operations too: a reviewer's edits, the work of the
// user's other machine, commits made by hand or by format 1, entries that waited in the work tree, and edits of the view's copies.

import fs from "node:fs";
import path from "node:path";
import { type Change, foldChanges, isRealChange } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { toLf } from "../base/text.ts";
import { type Commit, listCommitsBetween, moveRef } from "../git/commits.ts";
import { readRef } from "../git/head.ts";
import { authorName, isAncestor, readLog } from "../git/revisions.ts";
import type { EntryMark } from "../history/operations.ts";
import { rebaseOnto, record, type Work } from "../history/perform.ts";
import { invert } from "../history/rebase.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { changeTo, transact } from "../project/journal.ts";
import { readOpenDays } from "../project/logs.ts";
import { readForEdit } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { statePath } from "../project/state.ts";
import { isDated } from "../wiki/layout.ts";
import { entryKey, parseLog, uncompiled } from "../wiki/log.ts";
import { listOwn, type OwnBranch, readChanges, wikiAt } from "./branch.ts";
import { OLD_CHANGES, OLD_RECORD, readOldChanges, readTeamRecord, updateTeamRecord } from "./record.ts";
import { findEditedCopies, removeView } from "./view.ts";

/** In the message of a commit that cwm derives: the parent and the tree that it gave the commit. */
const DERIVED = /^Cwm-Proposal: (\w+) (\w+)/m;
/** In the message of a commit of format 1. It names the commit through every rebase. */
const OLD_CHANGE = /^Cwm-Change: (\S+)/m;
const KEPT_TAKEN = 2000;

export const isMadeByCwm = ({ message }: Commit): boolean => DERIVED.test(message) || OLD_CHANGE.test(message);
/** It keeps the last commit of the remote's copy from being collected. */
export const keptRefOf = (name: string): string => `refs/cwm/remote/${name}`;

function nameOf({ message, author, tree }: Commit): string {
  return OLD_CHANGE.exec(message)?.[1] ?? hash(`${author} ${message} ${DERIVED.test(message) ? tree : ""}`);
}

export function markTaken(project: Project, names: string[]): string[] {
  return [...readTeamRecord(project).taken, ...names].slice(-KEPT_TAKEN);
}

/** The ids that `record` gave, from the names of its files. */
const idsOf = (recorded: Change[]): string[] => recorded.map(({ file }) => path.basename(file).split("-")[0] ?? "");

/** One transaction adds the operations and says that their commits are taken, so a kill loses and repeats nothing. */
export function takeInLocal(project: Project, branch: OwnBranch): void {
  const hasOldRecord = fs.existsSync(statePath(project, OLD_RECORD));
  if (!hasOldRecord && listUntaken(project, branch).length === 0) return;
  transact(project, () => {
    const known = readTeamRecord(project);
    const commits = listUntaken(project, branch);
    // Format 1 kept its last push here.
    const pushed = readRef(branch.top, `refs/cwm/pushed/${known.branch || branch.name}`);
    const isNewPush = pushed !== undefined && !known.taken.includes(pushed);
    const pushedNames = isNewPush ? listOwn(branch, pushed).commits.map(nameOf) : [];
    const worksOf = (commit: Commit): Work[] => workOfCommit(project, commit);
    const shared = commits.filter((commit) => pushedNames.includes(nameOf(commit))).flatMap(worksOf);
    const unshared = commits.filter((commit) => !pushedNames.includes(nameOf(commit))).flatMap(worksOf);
    const works = [...shared, ...unshared, ...workOfDeletedBranch(project, branch)];
    // Each is undone by itself.
    const recorded = record(project, ...works.map((work, index) => ({ ...work, at: Date.now() + index })));
    const push = isNewPush && { commit: pushed, operations: idsOf(recorded).slice(0, shared.length) };
    return [
      ...recorded,
      updateTeamRecord(project, {
        taken: markTaken(project, [...commits.map(nameOf), ...(isNewPush ? [pushed] : [])]),
        settledAt: commits[0]?.parents[0] ?? known.settledAt,
        ...(push ? { pushes: [...known.pushes, push], remote: pushed } : {}),
      }),
      ...[OLD_RECORD, OLD_CHANGES].map((name) => changeTo(statePath(project, name), null)),
    ];
  });
}

/** On the user's branch, also under the name that it had before. */
function listUntaken(project: Project, { top, name, bases }: OwnBranch): Commit[] {
  const { branch, taken, remote, pushing } = readTeamRecord(project);
  const known = [...bases, remote, pushing?.commit].filter((commit) => commit !== undefined);
  const tips = [...new Set([branch || name, name])].flatMap((each) => readRef(top, `refs/heads/${each}`) ?? []);
  const commits = tips.flatMap((tip) => listCommitsBetween(top, known, tip));
  const byName = new Map(commits.filter(startOf).map((commit) => [nameOf(commit), commit]));
  return [...byName.values()].filter((commit) => !taken.includes(nameOf(commit)));
}

/** What a commit's own work is a change from. A merge has none, nor has a derived commit unless it was amended. */
function startOf({ message, parents, tree }: Commit): string | undefined {
  const [, derivedOn, derivedTree] = DERIVED.exec(message) ?? [];
  if (derivedTree) return derivedOn === parents[0] && derivedTree !== tree ? derivedTree : undefined;
  return parents.length === 1 ? parents[0] : undefined;
}

function workOfCommit(project: Project, commit: Commit): Work[] {
  return workOf(readChanges(project, startOf(commit) ?? commit.id, commit.id));
}

/** Format 1 kept a copy of the branch's changes for its hooks. */
function workOfDeletedBranch(project: Project, { top }: OwnBranch): Work[] {
  const old = readJson<{ branch: string; unshared: boolean }>(statePath(project, OLD_RECORD));
  return old?.unshared && !readRef(top, `refs/heads/${old.branch}`) ? workOf(readOldChanges(project)) : [];
}

/** Changes that compile entries become two operations, so that each entry's lines go only with the entry. */
function workOf(changes: Change[]): Work[] {
  const [logs, articles] = [changes.filter(({ file }) => isDated(file)), changes.filter(({ file }) => !isDated(file))];
  const unmarked = logs.map(withoutNewMarks);
  const marks = unmarked.flatMap((each) => each.marks);
  if (marks.length > 0) {
    const logged = unmarked.map(({ change }) => change).filter(isRealChange);
    const compile: Work = { kind: "compile", changes: articles, marks };
    return logged.length > 0 ? [{ kind: "tidy", changes: logged }, compile] : [compile];
  }
  const isMove = articles.some(({ before }) => before === null) && articles.some(({ after }) => after === null);
  return changes.length > 0 ? [{ kind: isMove ? "mv" : "tidy", changes }] : [];
}

/** The change to a log without the marks by which it uses or skips entries, and those marks. */
function withoutNewMarks(change: Change): { change: Change; marks: EntryMark[] } {
  const { file, before, after } = change;
  const old = parseLog(file, before);
  const lines = (after ?? "").split("\n");
  const marks: EntryMark[] = [];
  for (const entry of parseLog(file, after).reverse()) {
    const { id, date, result, written, supersedes, start, end } = entry;
    if ((result !== "used" && result !== "skipped") || old.some((other) => other.id === id && other.result)) continue;
    marks.push({
      key: entryKey(entry),
      date,
      result,
      written,
      supersedes: supersedes.length > 0 ? supersedes : undefined,
    });
    const rest = lines
      .slice(start, end)
      .filter((line) => !line.startsWith("<!-- cwm:compiled ") || before?.includes(line));
    lines.splice(start, end - start, ...rest);
  }
  return { change: { ...change, after: after && lines.join("\n") }, marks };
}

/** All that the remote's copy of the branch holds beyond what this machine last knew of it. */
export function takeInRemote(project: Project, branch: OwnBranch, theirs: string): void {
  transact(project, () => {
    const { remote, pushes } = readTeamRecord(project);
    const { commits, fork } = listOwn(branch, theirs);
    const holdsKnown = remote && commits.length > 0 && (pushes.length > 0 || isAncestor(branch.top, remote, theirs));
    const known = holdsKnown ? readChanges(project, listOwn(branch, remote).fork, remote) : [];
    const expected = rebaseOnto(wikiAt(project, fork), known).changes;
    const changes = foldChanges([...invert(expected), ...readChanges(project, fork, theirs)]).filter(isRealChange);
    const recorded = record(project, ...workOf(changes));
    const update = { remote: theirs, pushes: [...pushes, { commit: theirs, operations: idsOf(recorded) }] };
    return [...recorded, updateTeamRecord(project, { ...update, settledAt: fork })];
  });
  moveRef(branch.top, keptRefOf(branch.name), theirs);
}

/** On the way into team mode, the user's entries may wait in the work tree, where no proposal can take them along. */
export function takeInWorkTree(project: Project, { top, base }: OwnBranch): void {
  const checkout = withWorkTreeStore(project);
  const { taken } = readTeamRecord(project);
  const waiting = uncompiled(readOpenDays(checkout).entries).filter(({ id, meta }) => meta && !taken.includes(id));
  if (waiting.length === 0) return;
  const me = authorName(project);
  // An entry that the default branch once had was taken out of it on purpose.
  const wasOnDefault = (id: string): boolean =>
    readLog(top, ["-1", "--format=%H", `-S${id}`, base.commit, "--", project.dailyDir]) !== "";
  const works = waiting
    .filter(({ id, meta }) => meta?.by === me && !wasOnDefault(id))
    .map(({ id, date, file, start, end }): Work => {
      const lines = toLf(readForEdit(checkout, file) ?? "").split("\n");
      // Under the same name, the untracked original would block the pull that brings the copy.
      const copy = path.join(project.dailyDir, `${date}-${id}-shared.md`);
      const after = [`# ${date}`, "", ...lines.slice(start, end), ""].join("\n");
      return { kind: "tidy", changes: [{ file: copy, before: null, after }] };
    });
  const ids = waiting.map(({ id }) => id);
  transact(project, () => [
    ...record(project, ...works),
    updateTeamRecord(project, { taken: markTaken(project, ids) }),
  ]);
}

/** An agent or a person may edit the copy of a page that they were led to. After a kill it is taken again, harmlessly. */
export function takeInCopies(project: Project): void {
  const changes = findEditedCopies(project.root);
  if (changes.length === 0) return;
  transact(project, () => record(project, { kind: "fix", changes }));
  removeView(project.root);
}

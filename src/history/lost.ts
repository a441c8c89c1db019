// Applied operations that the work tree lacks, because a reset, a checkout or a removed worktree took their files.
// Only what is really gone counts: not what a commit, a stash or another file of the project still holds.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { diskTree } from "../base/file-tree.ts";
import { lettersOf } from "../base/text.ts";
import { ageOf, DAY_MS, isFuture } from "../base/time.ts";
import { findCheckout, rootsByWorktree, worktreeName } from "../git/checkout.ts";
import { findFirstAdding, findInFiles, findOnBranches, wasEverCommitted } from "../git/log.ts";
import { listStashed } from "../git/work-tree.ts";
import { readDays, readEntries, retractedHere } from "../project/logs.ts";
import { readArticles, treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { LINE_LEAD } from "../wiki/fingerprint.ts";
import { isMemory } from "../wiki/layout.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import { detailsOf } from "../wiki/notes.ts";
import { stripLabels, stripSources } from "../wiki/sources.ts";
import { idOfKey, listOperations, listWrittenEntries, type Operation } from "./operations.ts";

/** The lines that a compile wrote from one entry into one article. `changes` are all of that compile's, made `at` a time. */
export type LostLines = { id: string; date: string; file: string; changes: Change[]; at: number };

type Compile = Pick<Operation, "changes" | "at">;

/** The start hook looks no further back than this. A reset takes the newest lines along with any older ones. */
const RECENT = { operations: 10, ms: 14 * DAY_MS };

export function findLostLines(project: Project, reach: "recent" | "all"): LostLines[] {
  const filter = { status: "applied", store: "tree", worktree: worktreeName(findCheckout(project.root)) } as const;
  const last = reach === "recent" ? RECENT.operations : undefined;
  const operations = listOperations(project, { ...filter, kind: ["compile", "mv", "fix", "tidy"], last });
  const inReach = (at: number): boolean => reach === "all" || ageOf(at) < RECENT.ms;
  const missing = expectedLines(operations).filter(
    ({ id, file, at }) => inReach(at) && !project.files.read(treePath(project, file))?.includes(id),
  );
  // Usually nothing is missing, and no git is started.
  return missing.length > 0 ? missing.filter(createGoneCheck(project, missing)) : [];
}

/** What the compiles wrote, less what a later operation took out again. */
function expectedLines(operations: Operation[]): LostLines[] {
  const removes = ({ file, before, after }: Change, lines: LostLines): boolean =>
    file === lines.file && before?.includes(lines.id) === true && !after?.includes(lines.id);
  let expected: LostLines[] = [];
  for (const operation of operations) {
    expected = expected.filter((lines) => !operation.changes.some((change) => removes(change, lines)));
    for (const { key, date } of operation.marks.filter(({ result }) => result === "used")) {
      expected.push(...linesOfEntry({ id: idOfKey(key), date }, operation));
    }
  }
  return expected;
}

export function linesOfEntry(entry: { id: string; date: string }, compile: Compile): LostLines[] {
  const { changes, at } = compile;
  const citing = changes.filter(({ after }) => after?.includes(entry.id));
  return citing.map(({ file }) => ({ id: entry.id, date: entry.date, file, changes, at }));
}

/** The compiles that brought an entry into the wiki, newest first. In another clone, only git knows of one. */
export function findCompiles(project: Project, id: string): Compile[] {
  const known = listOperations(project, { kind: "compile", entry: id }).filter(({ drafts }) => !drafts);
  return known.length > 0 ? known.reverse() : [{ changes: findFirstAdding(project, id, project.knowledgeDir), at: 0 }];
}

function createGoneCheck(project: Project, missing: LostLines[]): (lines: LostLines) => boolean {
  // An entry that has lost its mark too is compiled again, from its stored plan.
  const marked = readDays(project, missing).filter(
    ({ result, withdrawn }) => result === "used" && withdrawn.length === 0,
  );
  const stashed = listStashed(project, 0);
  return (lines) =>
    marked.some(({ id }) => id === lines.id) &&
    !stashed.includes(lines.file) &&
    !standsElsewhere(project, lines) &&
    // A line that was once committed is a person's to delete.
    !wasEverCommitted(project, lines.id, lines.file, isFuture(lines.at) ? 0 : lines.at - DAY_MS);
}

/** Whether a person has moved the lines to another file, or has only taken their sources off. */
export function standsElsewhere(project: Project, { id, file, changes }: LostLines): boolean {
  const ownCopies = changes.filter((change) => change.file !== file && change.after?.includes(id));
  const isOther = (other: string): boolean => !ownCopies.some((change) => change.file === other);
  const claims = claimsCiting(changes.find((change) => change.file === file)?.after ?? "", id);
  const holds = (other: string): boolean =>
    other.includes(id) || claims.some((claim) => lettersOf(other).includes(lettersOf(claim)));
  if (readArticles(project).pages.some((page) => isOther(page.file) && holds(page.text))) return true;
  return findInFiles(project, claims).some((other) => !isMemory(project, other));
}

/** A shorter text turns up by chance. */
const MIN_CLAIM_CHARS = 12;

function claimsCiting(article: string, id: string): string[] {
  const lines = article.split(/\r?\n/).filter((line) => line.includes(id));
  const claims = lines.map((line) => detailsOf(stripLabels(stripSources(line)).replace(LINE_LEAD, "").trim()).claim);
  return claims.filter((claim) => claim.length >= MIN_CLAIM_CHARS);
}

/** The entries that were written on this machine and not retracted, and that no worktree, branch or stash holds. */
export function findLostEntries(project: Project, among = listWrittenEntries(project)): NewEntry[] {
  const present = new Set([...readEntries(project).entries.map(({ id }) => id), ...retractedHere(project)]);
  const absent = among.filter(({ id }) => !present.has(id));
  if (absent.length === 0) return [];
  const endMarks = findOnBranches(project, "cwm:end [0-9a-f]*", project.dailyDir);
  const elsewhere = new Set([...endMarks.map((mark) => mark.slice(-8)), ...listInOtherWorktrees(project)]);
  return absent
    .filter(({ id }) => !elsewhere.has(id))
    .sort((a, b) => `${a.date} ${a.time}`.localeCompare(`${b.date} ${b.time}`));
}

/** The project's root in each worktree that stands, by the worktree's name. */
function listWorktrees({ root }: Project): Map<string, string> {
  const belowTop = path.relative(root, findCheckout(root)?.top ?? root);
  return new Map([...rootsByWorktree(root)].filter(([, dir]) => fs.existsSync(path.join(dir, belowTop))));
}

function listInOtherWorktrees(project: Project): string[] {
  const others = [...listWorktrees(project).values()].filter((root) => root !== project.root);
  return others.flatMap((root) => {
    const dailyDir = path.resolve(root, treePath(project, project.dailyDir));
    return readEntries({ ...project, root, dailyDir, files: diskTree(root) }).entries.map(({ id }) => id);
  });
}

/** The entries that were written into worktrees which have been removed since. This starts no git. */
export function listOrphans(project: Project): Operation[] {
  const outsideWorktrees = ["", ...listWorktrees(project).keys()];
  return listOperations(project, { kind: "entry", store: "tree", outsideWorktrees });
}

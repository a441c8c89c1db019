// What was learnt on a branch is labelled until that branch is merged, and is stated as fact from then on.

import { type Change, foldChanges, isRealChange } from "../../base/changes.ts";
import { withParents } from "../../base/file-tree.ts";
import { createMergeCheck, defaultBranch, listTouched } from "../../git/branches.ts";
import { readFileAt } from "../../git/revisions.ts";
import { listTracked } from "../../git/work-tree.ts";
import { perform } from "../../history/perform.ts";
import { asMerged } from "../../history/unmerged.ts";
import { transact } from "../../project/journal.ts";
import { holdsEverywhere, MERGED_ENTRIES, type MergedEntries, readDays, readOpenDays } from "../../project/logs.ts";
import { editFile, readArticles, treePath, withChanges } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { writeState } from "../../project/state.ts";
import { idOf, possibleCitations, tailsOf } from "../../text/citations.ts";
import { articleOf } from "../../wiki/article.ts";
import { type Entry, onlyRemoves, uncompiled } from "../../wiki/log.ts";
import { renderComment, type Written } from "../../wiki/log-comments.ts";
import { addMark, type NewEntry } from "../../wiki/log-edit.ts";

const LABEL = "(unmerged:";

/** The branch of each entry that must be labelled, by id. */
export function findUnmerged(project: Project, entries: Entry[]): Map<string, string> {
  const stateOf = createMergeCheck(project);
  const pairs = entries.flatMap((entry): [string, string][] => {
    const { branch, commit } = entry.meta ?? {};
    if (!branch) return [];
    const state = stateOf(branch, commit);
    // A teammate's branch may be long deleted. Its entry came into the default branch with it.
    return state === "unmerged" || (state === "unknown" && !isOnDefault(project, entry)) ? [[entry.id, branch]] : [];
  });
  return new Map(pairs);
}

/** The entry, with the numbers of its gotchas that are about files which its branch has not touched. */
export function withEverywhere(project: Project, entry: NewEntry): NewEntry {
  const cited = entry.notes.map(({ kind, text }) => (kind === "gotcha" ? possibleCitations(text).map(idOf) : []));
  const { branch } = entry.meta;
  const changed = branch && cited.flat().length > 0 && listTouched(project, branch);
  if (!changed) return entry;
  const idsOf = (files: string[]): Set<string> => new Set([...withParents(files)].flatMap(tailsOf));
  const [touched, tracked] = [idsOf(changed), idsOf(listTracked(project))];
  const holds = (ids: string[]): boolean => ids.some((id) => tracked.has(id)) && !ids.some((id) => touched.has(id));
  const everywhere = cited.flatMap((ids, index) => (holds(ids) ? index + 1 : [])).join();
  return everywhere ? { ...entry, meta: { ...entry.meta, everywhere } } : entry;
}

/** The fingerprints of the blocks that came from such notes alone. */
export function listUnlabelled(entry: Entry, written: Written[] = []): string[] {
  const free = entry.notes.filter((note) => holdsEverywhere(entry, note)).map(({ number }) => number);
  return written
    .filter(({ notes }) => notes.length > 0 && notes.every((n) => free.includes(n)))
    .map(({ print }) => print);
}

export function isOnDefault(project: Project, { id, file }: Entry): boolean {
  const base = defaultBranch(project);
  const log = base && readFileAt(project, base.commit, treePath(project, file));
  return log?.includes(id) ?? false;
}

/** Tells the hooks which of the waiting entries need no label. */
export function recordMerged(project: Project, entries: Entry[]): void {
  const fromBranches = uncompiled(entries).filter(({ meta }) => meta?.branch);
  if (fromBranches.length === 0) return;
  const unmerged = findUnmerged(project, fromBranches);
  const merged = fromBranches.flatMap(({ id }) => (unmerged.has(id) ? [] : id));
  writeState(project, MERGED_ENTRIES, { defaultName: defaultBranch(project)?.name, merged } satisfies MergedEntries);
}

/** Takes the labels off the lines whose branches have been merged since, with no model call. */
export function confirmMerged(project: Project): Change[] {
  const stateOf = createMergeCheck(project);
  const merged = findDeferred(project).filter(
    ({ meta }) => meta?.branch && stateOf(meta.branch, meta.commit) === "merged",
  );
  if (merged.length === 0) return [];
  const removers = merged.filter(onlyRemoves);
  return transact(project, () => {
    const pages = readArticles(project).pages.filter(
      ({ text, exact }) => exact && (removers.length > 0 || text.includes(LABEL)),
    );
    const changes = pages.map(
      ({ file, exact = "" }): Change => ({ file, before: exact, after: asMerged(exact, merged) }),
    );
    // With no label to take off, only a mark can say that this was done.
    for (const { file, id } of removers) {
      const mark = (log: string | null) => log && addMark(file, log, id, renderComment("merged"));
      changes.push(editFile(withChanges(project, changes), file, mark));
    }
    const tidied = foldChanges(changes).filter(isRealChange);
    if (project.store.whyEditsWait(tidied)) return { tidied: [], changes: [] };
    return { tidied, changes: perform(project, { kind: "tidy", changes: tidied, confirms: true }) };
  }).tidied;
}

/** The entries whose edits are not yet in force. */
function findDeferred(project: Project): Entry[] {
  const pages = readArticles(project).pages.filter(({ text }) => text.includes(LABEL));
  const sources = pages.flatMap((page) =>
    articleOf(page).blocks.flatMap((block) => (block.labels.unmerged ? block.sources : [])),
  );
  const cited = new Set(sources.map(({ id }) => id));
  const labelled = readDays(project, sources).filter(({ id }) => cited.has(id));
  const removers = readOpenDays(project).entries.filter((entry) => entry.result === "used" && onlyRemoves(entry));
  return [...labelled, ...removers];
}

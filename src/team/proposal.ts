// The proposal as one commit. It is derived from the live operations and the base, anew each time.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { withParents } from "../base/file-tree.ts";
import { relativePath } from "../base/files.ts";
import { withLineEndsOf } from "../base/text.ts";
import {
  type Content,
  findFilters,
  findFiltersAt,
  findIgnored,
  findNonFolder,
  listDifferences,
  listFiles,
  makeCommit,
  makeTree,
} from "../git/commits.ts";
import { currentBranch } from "../git/head.ts";
import { listDraftedElsewhere, readDrafts } from "../history/drafts.ts";
import { entryIdsOf, idOfKey } from "../history/operations.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { withoutPrivate } from "../learn/capture/privacy.ts";
import { retractedHere } from "../project/logs.ts";
import { otherProjectsFrom } from "../project/other-wikis.ts";
import type { Project } from "../project/project.ts";
import { isShared } from "../wiki/layout.ts";
import { type Entry, isImported } from "../wiki/log.ts";
import { listOwn, type OwnBranch, wikiAt } from "./branch.ts";
import { type Applied, applyLive, entriesAddedBy, listLive } from "./live.ts";
import { readTeamRecord } from "./record.ts";

/** One project's part. The projects of a repository share the user's branch. */
export type Proposal = Applied & { project: Project };

export function proposalOf(project: Project, { base }: OwnBranch, skipped: string[] = []): Proposal {
  return { ...propose(wikiAt(project, base.commit), skipped), project };
}

/** The part of the proposal that the remote has been given already. */
export function pushedPartOf(project: Project, branch: OwnBranch): Proposal {
  const pushed = readTeamRecord(project).pushes.flatMap(({ operations }) => operations);
  const others = listLive(project).flatMap(({ id, status }) => (status === "undone" || !pushed.includes(id) ? id : []));
  return proposalOf(project, branch, others);
}

/** All that may leave this machine, as changes to a version of the wiki. This is the one check before a push. */
export function propose(wiki: Project, skipped: string[] = []): Applied {
  const entries = listLive(wiki).flatMap(entriesAddedBy);
  const open = withoutPrivate(wiki, entries);
  const secret = entries.filter((entry) => !open.includes(entry)).map(({ id }) => id);
  const kept = new Set([...secret, ...retractedHere(wiki), ...listUnreviewed(wiki)]);
  const isWithheld = ({ id }: Entry): boolean => kept.has(id);
  const all = applyLive(wiki, { isWithheld, skipped });
  if (all.operations.length === 0 || !all.operations.every(({ confirms }) => confirms)) return all;
  const rest = applyLive(wiki, { isWithheld, skipped: [...skipped, ...all.operations.map(({ id }) => id)] });
  return rest.changes.length > 0 ? all : rest;
}

/** The ids of the entries that have drafts, or that will have. In a work tree, those can wait as well. */
export function listUnreviewed(wiki: Project): string[] {
  const drafted = [...(readDrafts(wiki)?.marks.keys() ?? []), ...listDraftedElsewhere(wiki)].map(idOfKey);
  const live = wiki.store.name === "branch" ? listLive(wiki) : [];
  const pushed = readTeamRecord(wiki).pushes.flatMap(({ operations }) => operations);
  const settled = new Set([...live.filter(({ entry }) => !entry).flatMap(entryIdsOf), ...retractedHere(wiki)]);
  const toDraft = live
    .filter(({ id }) => !pushed.includes(id))
    .flatMap(entriesAddedBy)
    .filter((entry) => wiki.config.compilePending || isImported(entry))
    .map(({ id }) => id);
  return [...new Set([...drafted, ...toDraft.filter((id) => !settled.has(id))])];
}

/** The feature branch that a proposal can travel with: all of it was learnt there, and none of it has been pushed. */
export function findFeature({ project, operations }: Proposal, { base }: OwnBranch): string | undefined {
  const learnt = operations.filter(({ kind, confirms }) => kind !== "compile" && !confirms);
  const [feature, other] = new Set(
    learnt.map(({ entry, branch }) => (entry ? entry.meta.branch : branch) ?? base.name),
  );
  if (other || feature === base.name || readTeamRecord(project).pushes.length > 0) return undefined;
  const isTooOld = feature === currentBranch(project) && propose(withWorkTreeStore(project)).conflicts.length > 0;
  return isTooOld ? undefined : feature;
}

/** The project, and the others whose pages the given tips change. All of them record operations on the branch. */
export function projectsOn(project: Project, branch: OwnBranch, tips: (string | undefined)[]): Project[] {
  const { top } = branch;
  const differences = tips.flatMap((tip) => (tip ? listDifferences(top, listOwn(branch, tip).fork, tip) : []));
  const projects = [project];
  for (const file of differences.map((difference) => path.join(top.root, difference.file))) {
    if (projects.some((each) => isShared(each, file))) continue;
    const other = otherProjectsFrom(project, path.dirname(file)).find((each) => isShared(each, file));
    if (other) projects.push(other);
  }
  return projects.map((each) => ({ ...each, store: { ...each.store, name: "branch" } }));
}

/** What a person's commits up to `tip` do outside the wikis, and the base lacks. Such a file goes whole or not at all. */
export function findOtherFiles(
  projects: Project[],
  branch: OwnBranch,
  tip: string | undefined,
): { files: Map<string, Content>; conflicts: string[] } {
  const { top, base } = branch;
  const all = tip ? listDifferences(top, listOwn(branch, tip).fork, tip) : [];
  const others = all.filter(({ file }) => !projects.some((project) => isShared(project, path.join(top.root, file))));
  const names = others.map(({ file }) => file);
  const inBase = names.length > 0 ? listFiles(top, base.commit, names) : undefined;
  const open = others.filter(({ file, after }) => inBase?.get(file)?.id !== after?.id);
  const fitting = open.filter(({ file, before }) => inBase?.get(file)?.id === before?.id);
  return {
    files: new Map(fitting.map(({ file, after }) => [file, after ?? null])),
    conflicts: open.filter((each) => !fitting.includes(each)).map(({ file }) => file),
  };
}

export function refuseConflicts([file]: string[]): void {
  if (!file) return;
  throw new UserError(`${file} was changed both on cwm's branch and on the default branch. Merge the two with git.`);
}

/** The base's tree, with the proposals and other files. */
export function treeOf({ top, base }: OwnBranch, proposals: Proposal[], others: Map<string, Content>): string {
  const pages = proposals
    .flatMap(({ changes }) => changes)
    .map(
      ({ file, before, after }) =>
        [relativePath(top.root, file), after && withLineEndsOf(before ?? "", after)] as const,
    );
  const folders = [...withParents(pages.map(([file]) => path.posix.dirname(file)))];
  const obstacle = pages.length > 0 && findNonFolder(top, base.commit, folders);
  if (obstacle) {
    throw new UserError(
      `On ${base.name}, ${obstacle} is a submodule or a link, which a proposal would delete. Nothing was pushed. ` +
        "Run cwm share --here and commit the files there, or set CWM_WRITE_TO=tree.",
    );
  }
  return makeTree(top, base.commit, new Map([...others, ...pages]));
}

/** Throws where git would not commit the changes as they are. It returns whether a filter hides words of theirs. */
export function obeyGit({ top, base }: OwnBranch, changes: Change[]): boolean {
  const namesOf = (some: Change[]): string[] => some.map(({ file }) => relativePath(top.root, file));
  const added = namesOf(changes.filter(({ before }) => before === null));
  const ignored = added.length > 0 && findIgnored(top, added);
  if (ignored) {
    throw new UserError(
      `Git ignores ${ignored}, so nothing was pushed: a proposal needs its logs and its articles. ` +
        `Remove the rule that git check-ignore -v ${ignored} names, or run cwm share --here.`,
    );
  }
  const filters = findFilters(top, namesOf(changes));
  for (const [file, filter] of findFiltersAt(top, base.commit, namesOf(changes))) {
    if (filters.get(file) === filter) continue;
    throw new UserError(
      `On ${base.name}, ${file} passes git's filter "${filter}", and in this checkout it does not. Nothing was pushed. ` +
        `Bring the checkout up to date with ${base.name}, and run cwm share again.`,
    );
  }
  return filters.size > 0;
}

/** Its message holds no words of the wiki, which may yet be forgotten. */
export function commitOf({ top }: OwnBranch, tree: string, parents: string[], signed = false): string {
  return makeCommit(top, {
    tree,
    parents,
    signed,
    message: `Update the wiki\n\nCwm-Proposal: ${parents[0]} ${tree}\n`,
  });
}

// Brings all that is derived from git and the history up to date: what has landed, the local branch, and what hooks read.

import { UserError } from "../base/errors.ts";
import { ageOf, DAY_MS } from "../base/time.ts";
import { isCheckedOut, listRecentBranches, listTouching, moveRef, readCommit } from "../git/commits.ts";
import { readHead, readRef } from "../git/head.ts";
import { isAncestor, mergeBase, readFileAt, resolveCommit } from "../git/revisions.ts";
import { listLeftOut } from "../git/work-tree.ts";
import { type Operation, updateOperation } from "../history/operations.ts";
import { transact } from "../project/journal.ts";
import { withWriteLock } from "../project/lock.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { listOwn, type OwnBranch, openBranch, readChanges, wikiAt } from "./branch.ts";
import type { Newer } from "./build-view.ts";
import { filesOf, findLanded, listLive } from "./live.ts";
import {
  commitOf,
  findOtherFiles,
  type Proposal,
  projectsOn,
  proposalOf,
  refuseConflicts,
  treeOf,
} from "./proposal.ts";
import { readTeamRecord, stampOf, type TeamRecord, updateTeamRecord, verdictStamp } from "./record.ts";
import { takeInLocal, takeInWorkTree } from "./take-in.ts";
import { readNewer, saveNewer } from "./view.ts";

const CHOOSES_TEAM_MODE = /"CWM_WRITE_TO"\s*:\s*"branch"/i;
/** How many commits of the default branch are searched for what has landed and was reverted since. */
const MAX_LOOKS = 100;
/** Of the local branches, and as many of the remotes'. */
const MAX_BRANCHES = 15;
/** An operation that changes nothing on the base may wait for a feature's text. After this long it is given up. */
const IDLE_MS = 30 * DAY_MS;

/** The operations are safe whatever git says, so a fault here stops no other work. `cwm share` meets it, and tells it. */
export function catchUp(project: Project): void {
  withWriteLock(project, () => {
    try {
      updateBranch(project, openBranch(project));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    const record = readTeamRecord(project);
    save(project, { caughtUp: { ...record.caughtUp, [project.root]: stampOf(project, record) } });
  });
}

export function save(project: Project, update: Partial<TeamRecord>): void {
  transact(project, () => [updateTeamRecord(project, update)]);
}

function updateBranch(project: Project, branch: OwnBranch): void {
  const tip = readRef(branch.top, branch.ref);
  const projects = projectsOn(project, branch, [tip]);
  for (const each of projects) takeInLocal(each, branch);
  followBase(project, branch);
  if (project.config.writeTo === "branch") takeInWorkTree(project, branch);
  findNewer(project, branch);
  if (readTeamRecord(project).settledAt !== branch.base.commit) settle(project, branch);
  const proposals = projects.map((each) => proposalOf(each, branch));
  for (const own of proposals.slice(0, 1)) recordProposal(own);
  const others = findOtherFiles(projects, branch, tip);
  refuseConflicts(others.conflicts);
  const tree = treeOf(branch, proposals, others.files);
  if (tree === readCommit(branch.top, branch.base.commit).tree) {
    if (tip) moveBranch(branch, branch.base.commit, tip);
  } else if (!tip || !standsAs(branch, tip, tree))
    moveBranch(branch, commitOf(branch, tree, [branch.base.commit]), tip);
}

/** Whether a commit has the tree, and stands on the base. */
export function standsAs(branch: OwnBranch, commit: string, tree: string): boolean {
  return readCommit(branch.top, commit).tree === tree && listOwn(branch, commit).fork === branch.base.commit;
}

/** A branch that is checked out stays where it is, as cwm never moves a HEAD. */
export function moveBranch({ top, ref }: OwnBranch, to: string, from: string | undefined): void {
  if (to !== from && !isCheckedOut(top, ref)) moveRef(top, ref, to, from ?? "");
}

export function followBase(project: Project, { name, base, bases }: OwnBranch): void {
  const record = readTeamRecord(project);
  if (record.branch === name && record.baseRef === base.ref && record.bases[0] === base.commit) return;
  const settings = readFileAt(project, base.commit, treePath(project, project.settings[0].file));
  const chosenOn = CHOOSES_TEAM_MODE.test(settings ?? "") ? base.name : undefined;
  // Under a new name, all is proposed anew.
  const renamed = record.branch && record.branch !== name ? { pushes: [], remote: undefined } : {};
  save(project, { branch: name, baseRef: base.ref, bases, chosenOn, ...renamed });
}

/** Records, for each operation, whether the default branch has it. What has landed counts even if it was reverted later. */
export function settle(project: Project, { top, base }: OwnBranch): void {
  transact(project, () => {
    const { pushes, settledAt } = readTeamRecord(project);
    const live = listLive(project);
    const lastMerged = pushes.findLastIndex(
      ({ commit }) => resolveCommit(top, commit) && isAncestor(top, commit, base.commit),
    );
    const landed = new Set(pushes.slice(0, lastMerged + 1).flatMap(({ operations }) => operations));
    const files = [...new Set(live.flatMap((operation) => filesOf(project, operation)))];
    const earlier = settledAt && files.length > 0 ? listTouching(top, settledAt, base.commit, files, MAX_LOOKS) : [];
    for (const commit of new Set([...earlier, base.commit])) {
      const open = live.filter(({ id }) => !landed.has(id));
      if (open.length === 0) break;
      for (const id of findLanded(wikiAt(project, commit), open, pushes)) landed.add(id);
    }
    const isOpen = (id: string): boolean => !landed.has(id) && live.some((operation) => operation.id === id);
    const isMerged = ({ operations }: TeamRecord["pushes"][number], index: number): boolean =>
      index <= lastMerged || (operations.some((id) => landed.has(id)) && !operations.some(isOpen));
    const openPushes = pushes.slice(pushes.findLastIndex(isMerged) + 1);
    const earlierOpen = pushes.filter((push) => !openPushes.includes(push) && push.operations.some(isOpen));
    return [
      ...live.filter(({ id }) => landed.has(id)).flatMap((operation) => asMerged(project, operation)),
      updateTeamRecord(project, { settledAt: base.commit, pushes: [...earlierOpen, ...openPushes] }),
    ];
  });
}

const asMerged = (project: Project, operation: Operation): ReturnType<typeof updateOperation> =>
  updateOperation(project, operation, { store: "merged" });

/** Tells the hooks whether there is something to share, and gives up what has been idle for long. */
function recordProposal({ project, operations, changes }: Proposal): void {
  transact(project, () => {
    const { pushes, sharedVerdicts = verdictStamp(project) } = readTeamRecord(project);
    const pushed = pushes.flatMap((push) => push.operations);
    const takesBack = sharedVerdicts !== verdictStamp(project);
    const hasNews = operations.some(({ id }) => !pushed.includes(id));
    const unshared = (hasNews || takesBack) && changes.length + pushes.length > 0;
    const idle = listLive(project).filter(
      ({ id, at, entry }) => !entry && ageOf(at) > IDLE_MS && !operations.some((operation) => operation.id === id),
    );
    return [
      ...idle.flatMap((operation) => asMerged(project, operation)),
      updateTeamRecord(project, { unshared, sharedVerdicts }),
    ];
  });
}

/** Saves, for each branch that may be checked out next, what the default branch's wiki has gained since they parted. */
function findNewer(project: Project, { top, base }: OwnBranch): void {
  const head = readHead(project)?.commit;
  const known = readNewer(project);
  if (!head || (known?.base === base.commit && known.root === project.root && head in known.forks)) return;
  const newer: Newer = { root: project.root, base: base.commit, forks: {}, changes: {} };
  const branches = listRecentBranches(top, MAX_BRANCHES).filter(({ ref }) => !ref.includes("/cwm/"));
  const before = known?.base === base.commit ? known.forks : {};
  for (const { ref, commit } of [{ ref: "HEAD", commit: head }, ...branches]) {
    const isBase = commit === base.commit;
    const fork = newer.forks[commit] ?? before[commit] ?? (isBase ? commit : mergeBase(top, base.commit, commit));
    if (!fork) continue;
    Object.assign(newer.forks, { [commit]: fork, [ref]: fork });
    newer.changes[fork] ??= readChanges(project, fork, base.commit).map((change) => ({
      ...change,
      file: treePath(project, change.file),
    }));
  }
  // What a sparse checkout keeps off the disk is there for sessions all the same.
  const leftOut = listLeftOut(project, [project.knowledgeDir, project.dailyDir]).map((file) => treePath(project, file));
  const { files } = leftOut.length > 0 ? wikiAt(project, base.commit) : project;
  newer.leftOut = leftOut.map((file) => [file, files.read(file)?.toString() ?? null]);
  saveNewer(project, newer);
}

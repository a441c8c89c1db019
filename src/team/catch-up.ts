// Brings all that is derived from git and the history up to date: what has landed, the local branch, and what hooks read.

import type { Change } from "../base/changes.ts";
import { UserError, unless } from "../base/errors.ts";
import { ageOf, DAY_MS } from "../base/time.ts";
import { isCheckedOut, listRecentBranches, listTouching, moveRef, readCommit } from "../git/commits.ts";
import { readHead, readRef } from "../git/head.ts";
import { isAncestor, mergeBase, resolveCommit } from "../git/revisions.ts";
import { askOffline, type GitPlace } from "../git/run.ts";
import { listLeftOut } from "../git/work-tree.ts";
import { type Operation, updateOperation } from "../history/operations.ts";
import { confirmMerged } from "../learn/compile/branch-labels.ts";
import { transact } from "../project/journal.ts";
import { withWriteLock } from "../project/lock.ts";
import { verdictStamp } from "../project/logs.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { listOwn, type OwnBranch, openBranch, readChanges, wikiAt } from "./branch.ts";
import type { Newer, Texts } from "./build-view.ts";
import { filesOf, findLanded, listLive } from "./live.ts";
import {
  commitOf,
  findFeature,
  findOtherFiles,
  type Proposal,
  projectsOn,
  proposalOf,
  refuseConflicts,
  treeOf,
} from "./proposal.ts";
import { fetchStamp, type Push, readTeamRecord, stampOf, type TeamRecord, updateTeamRecord } from "./record.ts";
import { takeInCopies, takeInLocal, takeInRemote, takeInWorkTree } from "./take-in.ts";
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
    takeInCopies(project);
    try {
      updateBranch(project, openBranch(project));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      save(project, { unshared: hasNews(project, listLive(project)), learntOn: undefined });
    }
    const record = readTeamRecord(project);
    const caughtUp = { ...record.caughtUp, [project.root]: stampOf(project, record) };
    save(project, { caughtUp, lookedAt: fetchStamp(project, record) });
  });
}

/** `catchUp`, and then each label goes whose branch has landed. Every clone does that for itself. */
export function catchUpAndConfirm(project: Project): void {
  catchUp(project);
  project.store.refresh();
  unless(UserError, () => confirmMerged(project));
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
  // Until this machine has pushed there, the remote's branch of that name may be a namesake's.
  const { pushes, pushing } = readTeamRecord(project);
  followRemote(project, branch, pushes.length > 0 || pushing ? readRef(branch.top, branch.remoteRef) : undefined);
  const proposals = projects.map((each) => proposalOf(each, branch));
  for (const own of proposals.slice(0, 1)) recordProposal(own, branch);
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

export function followBase(project: Project, { name, base, bases, remoteRef }: OwnBranch): void {
  const record = readTeamRecord(project);
  if (record.remoteRef === remoteRef && record.baseRef === base.ref && record.bases[0] === base.commit) return;
  const settings = wikiAt(project, base.commit).files.read(treePath(project, project.settings[0].file));
  const chosenOn = CHOOSES_TEAM_MODE.test(String(settings)) ? base.name : undefined;
  // Under a new name, all is proposed anew.
  const renamed = record.branch && record.branch !== name ? { pushes: [], remote: undefined } : {};
  save(project, { branch: name, baseRef: base.ref, bases, remoteRef, chosenOn, ...renamed });
}

/** Takes in what became of the pushes. `theirs` is the remote's copy, and `merged` are commits that the forge has merged. */
export function followRemote(project: Project, branch: OwnBranch, theirs?: string, merged: string[] = []): void {
  const { top, base } = branch;
  const { pushing, settledAt, pushes } = readTeamRecord(project);
  const arrived =
    pushing &&
    (merged.includes(pushing.commit) || [theirs, base.commit].some((tip) => holds(top, tip, pushing.commit)));
  if (arrived) recordPush(project, pushing);
  const isNews = arrived || settledAt !== base.commit || pushes.some(({ commit }) => merged.includes(commit));
  if (isNews) settle(project, branch, merged);
  if (!theirs || theirs === readTeamRecord(project).remote) return;
  takeInRemote(project, branch, theirs);
  settle(project, branch, merged);
}

/** Git may have collected the commit. */
const holds = (top: GitPlace, tip: string | undefined, commit: string): boolean =>
  Boolean(tip && resolveCommit(top, commit) && isAncestor(top, commit, tip));

/** `held` names all the operations in the commit. One that it no longer holds is not refused when it is merged. */
export function recordPush(project: Project, { commit, operations: held }: Push): void {
  const earlier = readTeamRecord(project).pushes.map((push) => ({
    ...push,
    operations: push.operations.filter((id) => held.includes(id)),
  }));
  const operations = held.filter((id) => !earlier.some((push) => push.operations.includes(id)));
  const isKnown = operations.length === 0 && earlier.at(-1)?.commit === commit;
  save(project, {
    pushes: isKnown ? earlier : [...earlier, { commit, operations }],
    remote: commit,
    pushing: undefined,
  });
}

/** Records, for each operation, whether the default branch has it. What has landed counts even if it was reverted later. */
function settle(project: Project, { top, base }: OwnBranch, merged: string[]): void {
  transact(project, () => {
    const { pushes, settledAt } = readTeamRecord(project);
    const live = listLive(project);
    const lastMerged = pushes.findLastIndex(({ commit }) => merged.includes(commit) || holds(top, base.commit, commit));
    const landed = new Set(pushes.slice(0, lastMerged + 1).flatMap(({ operations }) => operations));
    const files = [...new Set(live.flatMap((operation) => filesOf(project, operation)))];
    const earlier = settledAt && files.length > 0 ? listTouching(top, settledAt, base.commit, files, MAX_LOOKS) : [];
    for (const commit of new Set([...earlier, base.commit])) {
      const open = live.filter(({ id }) => !landed.has(id));
      if (open.length === 0) break;
      for (const id of findLanded(wikiAt(project, commit), open, pushes)) landed.add(id);
    }
    const isOpen = (id: string): boolean => !landed.has(id) && live.some((operation) => operation.id === id);
    const isMerged = ({ operations }: Push, index: number): boolean =>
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
function recordProposal(proposal: Proposal, branch: OwnBranch): void {
  const { project, operations, changes } = proposal;
  transact(project, () => {
    const { pushes, sharedVerdicts = verdictStamp(project) } = readTeamRecord(project);
    const takesBack = sharedVerdicts !== verdictStamp(project);
    const unshared = (hasNews(project, operations) || takesBack) && changes.length + pushes.length > 0;
    const idle = listLive(project).filter(
      ({ id, at, entry, confirms }) =>
        !entry && !confirms && ageOf(at) > IDLE_MS && !operations.some((operation) => operation.id === id),
    );
    return [
      ...idle.flatMap((operation) => asMerged(project, operation)),
      updateTeamRecord(project, { unshared, sharedVerdicts, learntOn: findFeature(proposal, branch) }),
    ];
  });
}

function hasNews(project: Project, operations: Operation[]): boolean {
  const pushed = readTeamRecord(project).pushes.flatMap((push) => push.operations);
  return operations.some(({ id, confirms }) => !confirms && !pushed.includes(id));
}

/** Saves, for each branch that may be checked out next, what the default branch's wiki has gained since they parted. */
function findNewer(project: Project, { top, base }: OwnBranch): void {
  const head = readHead(project)?.commit;
  if (!head) return;
  const known = readNewer(project);
  const before = known?.base === base.commit ? known.forks : {};
  const leftOut = readLeftOut(project, base.commit);
  if (head in before && JSON.stringify(leftOut) === JSON.stringify(known?.leftOut[project.root])) return;
  const newer: Newer = {
    base: base.commit,
    forks: {},
    changes: {},
    leftOut: { ...known?.leftOut, [project.root]: leftOut },
  };
  const branches = listRecentBranches(top, MAX_BRANCHES).filter(({ ref }) => !ref.includes("/cwm/"));
  for (const { ref, commit } of [{ ref: "HEAD", commit: head }, ...branches]) {
    const isBase = commit === base.commit;
    const fork = newer.forks[commit] ?? before[commit] ?? (isBase ? commit : mergeBase(top, base.commit, commit));
    // A partial clone may lack the old files of a branch that was never checked out.
    const changes = fork && (newer.changes[fork] ?? askOffline(top, () => readGained(project, fork, base.commit)));
    if (!fork || !changes) continue;
    Object.assign(newer.forks, { [commit]: fork, [ref]: fork });
    newer.changes[fork] = changes;
  }
  saveNewer(project, newer);
}

function readGained(project: Project, fork: string, base: string): Change[] {
  return readChanges(project, fork, base).map((change) => ({ ...change, file: treePath(project, change.file) }));
}

/** What a sparse checkout keeps off the disk is there for sessions all the same. */
function readLeftOut(project: Project, base: string): Texts | undefined {
  const leftOut = listLeftOut(project, [project.knowledgeDir, project.dailyDir]).map((file) => treePath(project, file));
  if (leftOut.length === 0) return undefined;
  const { files } = wikiAt(project, base);
  return leftOut.map((file) => [file, files.read(file)?.toString() ?? null]);
}

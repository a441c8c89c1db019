// `cwm share`: the only command that fetches or pushes.

import { UserError } from "../base/errors.ts";
import { CODE_CHECKS } from "../code/checks.ts";
import { addressOf, type Commit, identity, listDifferences, moveRef, readCommit } from "../git/commits.ts";
import { readRef } from "../git/head.ts";
import { askForDefault, fetchBranches, pushCommit } from "../git/remotes.ts";
import { isAncestor, resolveCommit } from "../git/revisions.ts";
import { GitError } from "../git/run.ts";
import { authorName } from "../git/settings.ts";
import { readBacklog } from "../learn/compile/auto-compile.ts";
import { compile } from "../learn/compile/compile.ts";
import type { CompileReport } from "../learn/compile/report.ts";
import { whyNoCall } from "../model/may-call.ts";
import { hasDrafts } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { uncompiled } from "../wiki/log.ts";
import { listOwn, type OwnBranch, openBranch } from "./branch.ts";
import { catchUp, followBase, moveBranch, save, settle, standsAs } from "./catch-up.ts";
import { filesOf, listLive } from "./live.ts";
import {
  commitOf,
  findOtherFiles,
  type Proposal,
  projectsOn,
  proposalOf,
  refuseConflicts,
  treeOf,
} from "./proposal.ts";
import { type Push, readTeamRecord, verdictStamp } from "./record.ts";
import { isMadeByCwm, keptRefOf, takeInLocal, takeInRemote } from "./take-in.ts";

export type ShareOptions = { dryRun: boolean; onProgress: (message: string) => void };
export type Shared = {
  branch: OwnBranch;
  proposals: Proposal[];
  /** The entries that edited text which is gone, and that compile must take again. */
  redo: string[];
  /** The remote's copy was deleted while it held work that is not merged. */
  reproposed: boolean;
  compiled?: CompileReport;
  /** False where the remote had it all already. */
  pushed: boolean;
};

/** The remote's copy of the branch. */
type Fetched = { branch: OwnBranch; remote: string; theirs?: string };

/** `project` has the branch store. The caller holds the worker lock. */
export async function share(project: Project, { dryRun, onProgress }: ShareOptions): Promise<Shared> {
  onProgress("Fetching");
  const fetched = fetchRemote(project);
  const { branch, theirs } = fetched;
  const projects = projectsOn(project, branch, [readRef(project, branch.ref), theirs]);
  for (const each of projects) takeInFetched(each, fetched);
  catchUp(project);
  const failed = proposalOf(project, branch).conflicts.flatMap(({ entries }) => entries);
  const redo = uncompiled(readBacklog(project).entries).flatMap(({ id }) => (failed.includes(id) ? id : []));
  const compiled = dryRun ? undefined : await compileOwn(project, onProgress);

  const proposals = projects.map((each) => proposalOf(each, branch));
  const wasPushed = (id: string): boolean =>
    readTeamRecord(project).pushes.some((push) => push.operations.includes(id));
  const reproposed = !theirs && proposals.some(({ operations }) => operations.some(({ id }) => wasPushed(id)));
  const pushed = !dryRun && publish(proposals, fetched, onProgress);
  catchUp(project);
  return { branch, proposals, redo, reproposed, compiled, pushed };
}

function fetchRemote(project: Project): Fetched {
  const { top, name, base } = openBranch(project);
  const { remote } = base;
  if (!remote) {
    throw new UserError(
      `This repository has no remote, so there is nowhere to push. Your work is safe on ${name}. ` +
        `Add a remote, or run git merge ${name}, or cwm share --here.`,
    );
  }
  try {
    fetchBranches(top, remote, [base.name, "cwm/*"]);
    if (!resolveCommit(top, `refs/remotes/${remote}/HEAD`)) askForDefault(top, remote);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(
      `${base.name} could not be fetched from ${remote} (${error.said}). Your work is safe on ${name}. Mend that, and run cwm share again.`,
    );
  }
  const branch = openBranch(project);
  const theirs = readRef(top, `refs/remotes/${remote}/${name}`);
  if (theirs) refuseNamesake(branch, listOwn(branch, theirs).commits);
  return { branch, remote, theirs };
}

function refuseNamesake({ top, name }: OwnBranch, commits: Commit[]): void {
  const me = addressOf(identity(top));
  const other = commits.find((commit) => isMadeByCwm(commit) && addressOf(commit.author) !== me);
  if (!other) return;
  throw new UserError(
    `${name} on the remote holds the work of ${addressOf(other.author)}, and you are ${me}. Nothing was pushed. ` +
      `If that is you, use one user.email on both machines. If not, take another name: git config cwm.user NAME`,
  );
}

function takeInFetched(project: Project, { branch, theirs }: Fetched): void {
  takeInLocal(project, branch);
  followBase(project, branch);
  const { pushing } = readTeamRecord(project);
  const holds = (commit: string): boolean =>
    [theirs, branch.base.commit].some(
      (tip) => tip && resolveCommit(project, commit) && isAncestor(project, commit, tip),
    );
  if (pushing && holds(pushing.commit)) recordPush(project, pushing);
  settle(project, branch);
  if (!theirs) return;
  takeInRemote(project, branch, theirs);
  settle(project, branch);
}

/** `held` names all the operations in the commit. One that it no longer holds is not refused when it is merged. */
function recordPush(project: Project, { commit, operations: held }: Push): void {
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

/** The user's entries that still wait, so that each travels with its lines. Settings that forbid a compile are obeyed. */
async function compileOwn(
  project: Project,
  onProgress: ShareOptions["onProgress"],
): Promise<CompileReport | undefined> {
  const { entries } = readBacklog(project);
  const { autoCompile, compilePending } = project.config;
  if (!autoCompile || compilePending || hasDrafts(project) || whyNoCall(project, "person")) return undefined;
  const liveFiles = listLive(project).flatMap((operation) => filesOf(project, operation));
  // Outside team mode, the entries in the work tree are compiled there.
  const me = project.config.writeTo === "branch" && authorName(project);
  const own = uncompiled(entries).filter(({ meta, file }) => meta && (meta.by === me || liveFiles.includes(file)));
  return compile(project, own, { caller: "person", code: CODE_CHECKS, onProgress });
}

/** Whether it pushed. */
function publish(proposals: Proposal[], fetched: Fetched, onProgress: ShareOptions["onProgress"]): boolean {
  const { branch, theirs } = fetched;
  const commit = nextCommit(proposals, fetched);
  if (commit) {
    const pushOf = ({ operations }: Proposal): Push => ({ commit, operations: operations.map(({ id }) => id) });
    if (commit !== theirs) {
      onProgress(`Pushing ${branch.name}`);
      for (const proposal of proposals) save(proposal.project, { pushing: pushOf(proposal) });
      pushOrExplain(fetched, commit);
    }
    for (const proposal of proposals) recordPush(proposal.project, pushOf(proposal));
    moveRef(branch.top, keptRefOf(branch.name), commit);
    const local = readRef(branch.top, branch.ref);
    if (local && standsAs(branch, local, readCommit(branch.top, commit).tree)) moveBranch(branch, commit, local);
  }
  for (const { project } of proposals) save(project, { sharedVerdicts: verdictStamp(project) });
  return commit !== undefined && commit !== theirs;
}

/** What the remote's copy should be at. Undefined where there is nothing to propose, and nothing to take back. */
function nextCommit(proposals: Proposal[], { branch, theirs }: Fetched): string | undefined {
  const { top, base } = branch;
  const projects = proposals.map(({ project }) => project);
  const others = findOtherFiles(projects, branch, theirs);
  const hasOpenPush = projects.some((project) => readTeamRecord(project).pushes.length > 0);
  if (hasOpenPush) refuseConflicts(others.conflicts);
  const tree = treeOf(branch, proposals, others.files);
  const isEmpty = tree === readCommit(top, base.commit).tree;
  if (!theirs || (!hasOpenPush && others.files.size === 0))
    return isEmpty ? undefined : commitOf(branch, tree, [base.commit]);

  const { commits, fork } = listOwn(branch, theirs);
  if (isEmpty && listDifferences(top, fork, theirs).length === 0) return undefined;
  if (standsAs(branch, theirs, tree)) return theirs;
  // Someone else's commit is never rewritten, unless it stands on one that the default branch has dropped.
  const me = addressOf(identity(top));
  const isReviewed = commits.some((commit) => !isMadeByCwm(commit) || addressOf(commit.committer) !== me);
  if (isReviewed && isAncestor(top, fork, base.commit)) {
    return commitOf(branch, tree, fork === base.commit ? [theirs] : [theirs, base.commit]);
  }
  return isEmpty ? base.commit : commitOf(branch, tree, [base.commit]);
}

function pushOrExplain({ branch: { top, name, ref }, remote, theirs }: Fetched, commit: string): void {
  try {
    pushCommit(top, remote, commit, ref, theirs);
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(
      `${remote} refused the push of ${name} (${error.said}). Your work is safe on that branch. ` +
        "Run cwm share again once you may push there, or cwm share --here to put it into your work tree.",
    );
  }
}

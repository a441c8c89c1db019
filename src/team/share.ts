// `cwm share`: the only command that fetches or pushes.

import { UserError } from "../base/errors.ts";
import { CODE_CHECKS } from "../code/checks.ts";
import { USUAL_DEFAULTS } from "../git/branches.ts";
import {
  addressOf,
  type Commit,
  identity,
  listDifferences,
  moveRef,
  readCommit,
  signsCommits,
} from "../git/commits.ts";
import { readRef } from "../git/head.ts";
import { askForDefault, fetchBranches, fetchFiles, pushCommit, rememberDefault } from "../git/remotes.ts";
import { authorName, isAncestor } from "../git/revisions.ts";
import { explainFailure } from "../git/run.ts";
import { compile, readBacklog } from "../learn/compile/compile.ts";
import type { CompileReport } from "../learn/compile/report.ts";
import { whyNoCall } from "../model/may-call.ts";
import { verdictStamp } from "../project/logs.ts";
import { hasDrafts } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { type Entry, uncompiled } from "../wiki/log.ts";
import { foldersOf, listOwn, type OwnBranch, openBranch } from "./branch.ts";
import {
  catchUp,
  catchUpAndConfirm,
  followBase,
  followRemote,
  moveBranch,
  recordPush,
  save,
  standsAs,
} from "./catch-up.ts";
import { describeChanges } from "./description.ts";
import { filesOf, listLive } from "./live.ts";
import {
  commitOf,
  findFeature,
  findOtherFiles,
  obeyGit,
  type Proposal,
  projectsOn,
  proposalOf,
  pushedPartOf,
  refuseConflicts,
  treeOf,
} from "./proposal.ts";
import { type Forge, listMergedCommits, type Opened, openForge, updatePullRequest } from "./pull-request.ts";
import { type Push, readTeamRecord } from "./record.ts";
import { isMadeByCwm, keptRefOf, takeInLocal } from "./take-in.ts";

export type ShareOptions = { dryRun: boolean; onProgress: (message: string) => void };
export type Shared = {
  branch: OwnBranch;
  forge: Forge;
  proposals: Proposal[];
  /** Empty where nothing is proposed. */
  description: string;
  /** The entries that edited text which is gone, and that compile must take again. */
  redo: string[];
  /** Some of it had been pushed before, and is not merged. `wasDeleted`: the remote's copy has gone since. */
  wasPushed: boolean;
  wasDeleted: boolean;
  /** The feature branch that it could go with instead. */
  feature?: string;
  /** How many entries were to be compiled first, and what came of that. */
  toCompile: number;
  compiled?: CompileReport;
  /** What the remote said to the push. Undefined where it had it all already. */
  pushed?: string;
  opened: Opened;
};

/** `theirs` is the remote's copy of the branch. */
type Fetched = { branch: OwnBranch; remote: string; theirs?: string };

/** `project` has the branch store. The caller holds the worker lock. */
export async function share(project: Project, { dryRun, onProgress }: ShareOptions): Promise<Shared> {
  onProgress("Fetching");
  const fetched = fetchRemote(project);
  const { branch, theirs } = fetched;
  const forge = await openForge(branch);
  const projects = projectsOn(project, branch, [readRef(project, branch.ref), theirs]);
  for (const each of projects) {
    takeInLocal(each, branch);
    followBase(each, branch);
    followRemote(each, branch, theirs, listMergedCommits(forge));
  }
  catchUpAndConfirm(project);
  const { entries } = readBacklog(project);
  const failed = proposalOf(project, branch).conflicts.flatMap((conflict) => conflict.entries);
  const redo = uncompiled(entries).flatMap(({ id }) => (failed.includes(id) ? id : []));
  const own = listToCompile(project, entries);
  const compiling = { caller: "person", code: CODE_CHECKS, onProgress } as const;
  const compiled = own && !dryRun ? await compile(project, own, compiling) : undefined;

  const proposals = projects.map((each) => proposalOf(each, branch));
  const changes = proposals.flatMap((proposal) => proposal.changes);
  const description = describeChanges(project, changes, obeyGit(branch, changes));
  const earlier = readTeamRecord(project).pushes.flatMap((push) => push.operations);
  const wasPushed = proposals.some(({ operations }) => operations.some(({ id }) => earlier.includes(id)));
  const [feature] = proposals.map((proposal) => findFeature(proposal, branch));
  const next = nextCommit(proposals, fetched);
  if (next && !dryRun) onProgress(`Pushing ${branch.name}`);
  const pushed = next && !dryRun ? publish(proposals, fetched, next) : undefined;
  if (!dryRun) for (const each of projects) save(each, { sharedVerdicts: verdictStamp(each) });
  catchUp(project);
  const opened = dryRun ? {} : await updatePullRequest(project, forge, description);
  const toCompile = own?.length ?? 0;
  const wasDeleted = wasPushed && !theirs;
  return {
    branch,
    forge,
    proposals,
    description,
    redo,
    wasPushed,
    wasDeleted,
    feature,
    toCompile,
    compiled,
    pushed,
    opened,
  };
}

function fetchRemote(project: Project): Fetched {
  const { top, name, base, remote } = openBranch(project);
  const source = base.remote;
  if (!remote || !source) {
    throw new UserError(
      `This repository has no remote, so there is nowhere to push. Your work is safe on ${name}. ` +
        `Add a remote, or run git merge ${name}, or cwm share --here.`,
    );
  }
  explainFailure(
    (said) => `The fetch failed (${said}). Your work is safe on ${name}. Mend that, and run cwm share again.`,
    () => {
      const named = askForDefault(top, source, [base.name, ...USUAL_DEFAULTS]);
      if (!named) {
        throw new UserError(
          `${source} names no default branch, and has no ${base.name}. Push that first. ` +
            `If it has another name there, run git fetch ${source} and git remote set-head ${source} NAME.`,
        );
      }
      fetchBranches(top, source, source === remote ? [named, "cwm/*"] : [named]);
      if (source !== remote) fetchBranches(top, remote, ["cwm/*"]);
      rememberDefault(top, source, named);
    },
  );
  const branch = openBranch(project);
  fetchFiles(top, branch.base.commit, foldersOf(project, top));
  const theirs = readRef(top, branch.remoteRef);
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

/** The user's entries that still wait, so that each travels with its lines. Undefined where settings forbid a compile. */
function listToCompile(project: Project, entries: Entry[]): Entry[] | undefined {
  const { autoCompile, compilePending } = project.config;
  if (!autoCompile || compilePending || hasDrafts(project) || whyNoCall(project, "person")) return undefined;
  const liveFiles = listLive(project).flatMap((operation) => filesOf(project, operation));
  // Outside team mode, the entries in the work tree are compiled there.
  const me = project.config.writeTo === "branch" && authorName(project);
  return uncompiled(entries).filter(({ meta, file }) => meta && (meta.by === me || liveFiles.includes(file)));
}

/** A commit that exists, or one to make. */
type Next = string | { tree: string; parents: Next[] };

/** What the remote's copy should be at. Undefined where there is nothing to propose, and nothing to take back. */
function nextCommit(proposals: Proposal[], { branch, theirs }: Fetched): Next | undefined {
  const { top, base } = branch;
  const projects = proposals.map(({ project }) => project);
  const others = findOtherFiles(projects, branch, theirs);
  const hasOpenPush = projects.some((project) => readTeamRecord(project).pushes.length > 0);
  if (hasOpenPush) refuseConflicts(others.conflicts);
  const tree = treeOf(branch, proposals, others.files);
  const isEmpty = tree === readCommit(top, base.commit).tree;
  const fresh = { tree, parents: [base.commit] };
  if (!theirs || (!hasOpenPush && others.files.size === 0)) return isEmpty ? undefined : fresh;

  const { commits, fork } = listOwn(branch, theirs);
  if (isEmpty && listDifferences(top, fork, theirs).length === 0) return undefined;
  if (standsAs(branch, theirs, tree)) return theirs;
  // Someone else's commit is never rewritten, unless it stands on one that the default branch has dropped.
  const me = addressOf(identity(top));
  const isReviewed = commits.some((commit) => !isMadeByCwm(commit) || addressOf(commit.committer) !== me);
  if (isReviewed && isAncestor(top, fork, base.commit)) {
    if (fork === base.commit) return { tree, parents: [theirs] };
    const pushed = projects.map((project) => pushedPartOf(project, branch));
    return afterMerge(tree, { tree: treeOf(branch, pushed, others.files), parents: [theirs, base.commit] });
  }
  return isEmpty ? base.commit : fresh;
}

/** A rebase drops a merge, so new work gets a commit of its own. */
function afterMerge(tree: string, merge: Exclude<Next, string>): Next {
  return merge.tree === tree ? merge : { tree, parents: [merge] };
}

/** It returns what the remote said, if there was a push. */
function publish(proposals: Proposal[], fetched: Fetched, next: Next): string | undefined {
  const { branch, theirs } = fetched;
  const { top, name, ref } = branch;
  const commit = signCommit(branch, next);
  const pushOf = ({ operations }: Proposal): Push => ({ commit, operations: operations.map(({ id }) => id) });
  let said: string | undefined;
  if (commit !== theirs) {
    for (const proposal of proposals) save(proposal.project, { pushing: pushOf(proposal) });
    said = push(fetched, commit);
  }
  for (const proposal of proposals) recordPush(proposal.project, pushOf(proposal));
  moveRef(top, keptRefOf(name), commit);
  const local = readRef(top, ref);
  if (local && standsAs(branch, local, readCommit(top, commit).tree)) moveBranch(branch, commit, local);
  return said;
}

function push({ branch: { top, name, ref, remoteRef }, remote, theirs }: Fetched, commit: string): string {
  const said = explainFailure(
    (reason) =>
      `A hook of yours or ${remote} refused the push of ${name} (${reason}). Your work is safe on that branch. ` +
      "Run cwm share again once you may push there, or cwm share --here to put it into your work tree.",
    () => pushCommit(top, remote, commit, ref, theirs),
  );
  // In a clone of a single branch, the push does not move it.
  if (readRef(top, remoteRef) !== commit) moveRef(top, remoteRef, commit);
  return said;
}

/** Only here, where a person is there to give a passphrase, and only if git would sign a commit of theirs. */
function signCommit(branch: OwnBranch, next: Next): string {
  if (typeof next === "string") return next;
  const parents = next.parents.map((parent) => signCommit(branch, parent));
  return explainFailure(
    (said) =>
      `The commit could not be made or signed (${said}). Nothing was pushed. Mend that, and run cwm share again.`,
    () => commitOf(branch, next.tree, parents, signsCommits(branch.top)),
  );
}

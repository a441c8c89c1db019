// The user's own branch, `cwm/<user>`: the newest default branch that this clone knows, and their changes on top.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { type DefaultBranch, defaultBranch } from "../git/branches.ts";
import { findCheckout } from "../git/checkout.ts";
import { type Commit, listCommitsBetween, listDifferences, readChanges, resolveRef } from "../git/commits.ts";
import { type GitPlace, gitLines, isAncestor, requireGit } from "../git/run.ts";
import { addNotice } from "../project/flush-log.ts";
import type { Project } from "../project/project.ts";
import { DRAFTS_FOLDER, type Wiki } from "../wiki/layout.ts";
import { changeIdOf, findLanding, type Landing, rebaseSteps, stepsOf } from "./rebase.ts";
import { readTeamRecord } from "./record.ts";

/** `pushedRef` remembers what was last pushed, as the remote's copy may be deleted. `tip` is `base.commit` while it holds nothing. */
export type OwnBranch = {
  top: GitPlace;
  name: string;
  ref: string;
  pushedRef: string;
  base: DefaultBranch;
  /** Commits that the default branch has been at. After a forced push it may no longer have them. */
  formerBases: string[];
  tip: string;
};

export function openBranch(project: Project): OwnBranch {
  const checkout = findCheckout(project.root);
  const top = { root: checkout?.top ?? project.root, env: project.env };
  const base = checkout && defaultBranch(top);
  if (!base || ![project.knowledgeDir, project.dailyDir].every((dir) => isInside(top.root, dir))) {
    throw new UserError(
      "Team mode needs the wiki and the logs in a git repository that has a commit. Make one, or set CWM_WRITE_TO=tree.",
    );
  }
  const name = `cwm/${userSlug(top)}`;
  const ref = `refs/heads/${name}`;
  return {
    top,
    name,
    ref,
    pushedRef: `refs/cwm/pushed/${name}`,
    base,
    formerBases: readTeamRecord(project)?.bases ?? [],
    tip: resolveRef(top, ref) ?? takeOver(project, top, ref) ?? base.commit,
  };
}

/** For a branch that does not exist. When the user's name has changed, their unshared work goes on under the new one. */
function takeOver(project: Project, top: GitPlace, ref: string): string | undefined {
  const record = readTeamRecord(project);
  if (!record?.unshared) return undefined;
  const tip = resolveRef(top, `refs/heads/${record.branch}`);
  if (tip) requireGit(top, ["update-ref", "-m", "cwm", ref, tip, ""]);
  else {
    const cure = "cwm import --again brings its entries back.";
    addNotice(project, `${record.branch} was deleted while it held work that was never shared. ${cure}`);
  }
  return tip;
}

function userSlug(top: GitPlace): string {
  const [name = ""] = [...gitLines(top, ["config", "cwm.user"]), ...gitLines(top, ["config", "user.name"])];
  const plain = name
    .toLowerCase()
    .normalize("NFD")
    .replace(/(?<=[a-z])\p{M}+/gu, "")
    .normalize("NFC");
  const slug = plain.match(/[\p{L}\p{N}\p{M}]+/gu)?.join("-");
  if (slug) return slug;
  throw new UserError(
    'Team mode names your branch after you, and git has no name. Run git config user.name "Your Name".',
  );
}

export function moveBranch(branch: OwnBranch, tip: string): OwnBranch {
  if (tip === branch.tip) return branch;
  const { top, ref, name } = branch;
  if (gitLines(top, ["worktree", "list", "--porcelain"]).includes(`branch ${ref}`)) {
    throw new UserError(`${name} is checked out, and cwm never moves a HEAD. Switch to another branch.`);
  }
  if (resolveRef(top, "refs/heads/cwm")) {
    throw new UserError(`git cannot have both a branch cwm and ${name}. Rename the first: git branch -m cwm NEW-NAME`);
  }
  const exists = resolveRef(top, ref) !== undefined;
  requireGit(top, ["update-ref", "-m", "cwm", ref, tip, exists ? branch.tip : ""]);
  return { ...branch, tip };
}

/** The commits up to `tip` that were never the default branch's. Those that it has dropped must not come back. */
export function listOwn({ top, base, formerBases }: OwnBranch, tip: string): Commit[] {
  return listCommitsBetween(top, [base.commit, ...formerBases], tip);
}

/** Whether `tip` holds a commit that the default branch once had, and has dropped. */
export function holdsDropped(branch: OwnBranch, tip: string): boolean {
  return listCommitsBetween(branch.top, [branch.base.commit], tip).length > listOwn(branch, tip).length;
}

export function standsOnBase(branch: OwnBranch, tip: string): boolean {
  return tip === branch.base.commit || (isAncestor(branch.top, branch.base.commit, tip) && !holdsDropped(branch, tip));
}

/** The change ids of what was last pushed, as far as the branch may still hold copies of it. */
export function listPushed({ top, pushedRef, base, tip }: OwnBranch): Set<string> {
  const pushed = resolveRef(top, pushedRef);
  const [fork] = pushed ? gitLines(top, ["merge-base", base.commit, tip]) : [];
  return new Set(pushed && fork ? listCommitsBetween(top, [fork], pushed).map(changeIdOf) : []);
}

/** Whether the pull request of what was last pushed has been merged, in any of the three ways. */
export function wasPushedMerged(branch: OwnBranch): boolean {
  const pushed = resolveRef(branch.top, branch.pushedRef);
  return (
    pushed !== undefined &&
    (isAncestor(branch.top, pushed, branch.base.commit) || landedOf(branch, pushed).share !== "none")
  );
}

/** How much of all that a commit adds to the default branch has come into it since, by a squash or a rebase. */
export function landedOf({ top, base }: OwnBranch, commit: string): Landing {
  const [from] = gitLines(top, ["merge-base", base.commit, commit]);
  return from ? findLanding(top, { from, to: commit }, base.commit) : { share: "none" };
}

/**
 * The branch on the newest default branch that has been fetched. Once a pull request is merged, all of its commits
 * go, as what is missing of them is what the reviewer refused.
 */
export function followDefault(branch: OwnBranch): OwnBranch {
  const { top, base, tip } = branch;
  if (standsOnBase(branch, tip)) return branch;
  const merged = wasPushedMerged(branch) ? listPushed(branch) : new Set();
  const commits = listOwn(branch, tip);
  const open = commits.filter((commit) => !merged.has(changeIdOf(commit)));
  return moveBranch(branch, rebaseSteps(top, stepsOf(open), base.commit).tip);
}

/** The commits that `cwm share` has still to push. */
export function listUnshared(branch: OwnBranch): Commit[] {
  const pushed = listPushed(branch);
  const commits = listOwn(branch, branch.tip);
  return commits.filter((commit) => commit.parents.length === 1 && !pushed.has(changeIdOf(commit)));
}

/** All that the branch changes in Markdown files, with absolute paths. One repository may hold several projects. */
export function readUnmerged({ top, base, tip }: OwnBranch): Change[] {
  const changes = tip === base.commit ? [] : readChanges(top, listDifferences(top, base.commit, tip));
  return changes.map((change) => ({ ...change, file: path.join(top.root, change.file) }));
}

/** Whether a file is one that the team reviews: a page or a log, and no draft or raw log. */
export function isShared({ knowledgeDir, dailyDir }: Wiki, file: string): boolean {
  const within = isInside(knowledgeDir, file) || isInside(dailyDir, file);
  return within && /(?<!\.raw)\.md$/i.test(file) && !isInside(path.join(knowledgeDir, DRAFTS_FOLDER), file);
}

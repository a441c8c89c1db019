// The user's branch as it should be pushed: on the newest default branch, with all that others have put on it.

import path from "node:path";
import { UserError } from "../base/errors.ts";
import { addressOf, type Commit, identity, listDifferences, makeCommit } from "../git/commits.ts";
import { type GitPlace, gitLines } from "../git/run.ts";
import { isDated } from "../wiki/layout.ts";
import {
  holdsDropped,
  landedOf,
  listOwn,
  listPushed,
  type OwnBranch,
  standsOnBase,
  wasPushedMerged,
} from "./branch.ts";
import {
  changeIdOf,
  isMadeByCwm,
  newMessage,
  type Rebased,
  rebaseSteps,
  type Step,
  stepsOf,
  wasOnceDone,
} from "./rebase.ts";

/** `theirs` is the remote's copy of the branch. `reproposed`: that was deleted before any of it was merged. */
export type Rebuilt = Rebased & { reproposed: boolean };

export function rebuild(branch: OwnBranch, theirs: string | undefined): Rebuilt {
  const { top, base } = branch;
  const remote = theirs ? listOwn(branch, theirs) : [];
  refuseNamesake(branch, remote);
  const pushed = listPushed(branch);
  // Of what was pushed, the remote's version counts, since a reviewer may have changed or dropped it.
  const settled = new Set([...remote.map(changeIdOf), ...(theirs || wasPushedMerged(branch) ? pushed : [])]);
  const own = listOwn(branch, branch.tip).filter((commit) => !settled.has(changeIdOf(commit)));
  const shared =
    theirs && remote.length > 0 ? rebuildRemote(branch, theirs, remote) : { tip: base.commit, redo: [], lost: [] };
  const [first] = stepsOf(own);
  const isAgain = first !== undefined && own.some((commit) => pushed.has(changeIdOf(commit)));
  // A branch may have been deleted to take words back, so its commits go again as one, without what was forgotten since.
  const steps = isAgain ? [{ from: first.from, to: branch.tip, message: newMessage("Update the wiki") }] : stepsOf(own);
  const { tip, redo, lost } = rebaseSteps(top, steps, shared.tip);
  const reproposed = isAgain && tip !== base.commit;
  return { tip, redo: [...shared.redo, ...redo], lost: [...shared.lost, ...lost], reproposed };
}

function rebuildRemote(branch: OwnBranch, theirs: string, commits: Commit[]): Rebased {
  const { top, base } = branch;
  if (standsOnBase(branch, theirs)) return { tip: theirs, redo: [], lost: [] };
  const { share, at } = landedOf(branch, theirs);
  const steps = stepsOf(commits);
  if (at) {
    // A squash or a rebase has taken it. What came after its last entry may yet be new.
    const later = steps.slice(steps.findLastIndex((step) => touchesLogs(top, step)) + 1);
    return rebaseSteps(
      top,
      later.filter((step) => !wasOnceDone(top, step, at, base.commit)),
      base.commit,
    );
  }
  const me = addressOf(identity(top));
  const isMine = (commit: Commit): boolean => isMadeByCwm(commit) && addressOf(commit.committer) === me;
  if (commits.every(isMine) || holdsDropped(branch, theirs)) return rebaseSteps(top, steps, base.commit);

  // Someone else's commit is never rewritten, so the default branch is merged in, with the replay's result as its tree.
  const [fork = base.commit] = gitLines(top, ["merge-base", base.commit, theirs]);
  const replayed = rebaseSteps(
    top,
    share === "some" && steps.some((step) => touchesLogs(top, step))
      ? steps
      : [{ from: fork, to: theirs, message: "" }],
    base.commit,
  );
  if (share === "some" && replayed.tip === base.commit) return replayed;
  const files = new Map(listDifferences(top, theirs, replayed.tip).map(({ file, after }) => [file, after ?? null]));
  const message = newMessage(`Merge ${base.name} into ${branch.name}`);
  return { ...replayed, tip: makeCommit(top, { parent: theirs, merges: base.commit, message, files }) };
}

function touchesLogs(top: GitPlace, { from, to }: Step): boolean {
  return listDifferences(top, from, to).some(({ file }) => isDated(path.basename(file)));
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

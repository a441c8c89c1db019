// Whether the branch on which something was learnt has come into the default branch, by any kind of merge.

import path from "node:path";
import { listNames, readIfThere } from "../base/files.ts";
import type { GitPlace } from "../base/run-git.ts";
import { gitLines, isAncestor } from "../base/run-git.ts";
import type { DefaultBranch } from "./branches.ts";
import { defaultBranch } from "./branches.ts";
import { findCheckout } from "./checkout.ts";

/** `unknown`: this clone has no trace of the branch. */
export type MergeState = "merged" | "unmerged" | "unknown";
/** `commit` is one that the branch had. */
export type StateOfBranch = (branch: string, commit?: string) => MergeState;

/** One line of a reflog: the commit before, and what was done. */
const REFLOG_LINE = /^(\w+) \w+ [^\t]*\t(.*)/gm;

export function createMergeCheck(place: GitPlace): StateOfBranch {
  const states = new Map<string, MergeState>();
  let base: DefaultBranch | undefined;
  return (branch, commit) => {
    base ??= defaultBranch(place);
    if (!base || branch === base.name) return "merged";
    const key = `${branch} ${commit}`;
    const state = states.get(key) ?? findState(place, base, branch, commit);
    states.set(key, state);
    return state;
  };
}

function findState(place: GitPlace, base: DefaultBranch, branch: string, commit: string | undefined): MergeState {
  const { lastTip, hadCommits } = readReflogs(place.root, branch);
  const resolve = (name?: string): string | undefined =>
    name && !name.startsWith("-") ? gitLines(place, ["rev-parse", "-q", "--verify", `${name}^{commit}`])[0] : undefined;
  const tip = resolve(`refs/heads/${branch}`) ?? resolve(`refs/remotes/${base.remote}/${branch}`) ?? resolve(lastTip);
  const own = tip ?? resolve(commit);
  if (!own) return "unknown";
  // A merge that is made here counts before it is pushed.
  const targets = [...new Set([base.commit, resolve(`refs/heads/${base.name}`) ?? base.commit])];
  const isIn = (target: string): boolean => {
    if (!isAncestor(place, own, target)) return isRewrittenIn(place, own, target);
    // A branch with no commit of its own is an ancestor too.
    return hadCommits || !isOnMainLine(place, own, target);
  };
  if (targets.some(isIn)) return "merged";
  return tip ? "unmerged" : "unknown";
}

function isOnMainLine(place: GitPlace, commit: string, target: string): boolean {
  const line = gitLines(place, ["rev-list", "--first-parent", "--parents", `${commit}..${target}`]);
  return commit === target || line.some((row) => row.split(" ")[1] === commit);
}

/** Whether each of the branch's commits has a twin in `target`, or all of them together have one. */
function isRewrittenIn(place: GitPlace, tip: string, target: string): boolean {
  const hasTwins = (head: string | undefined): boolean => {
    const rows = head ? gitLines(place, ["cherry", target, head]) : [];
    return rows.length > 0 && rows.every((row) => row.startsWith("-"));
  };
  if (hasTwins(tip)) return true;
  const [fork] = gitLines(place, ["merge-base", target, tip]);
  const nobody = ["-c", "user.name=cwm", "-c", "user.email=cwm@invalid"];
  const squash = [...nobody, "commit-tree", "--no-gpg-sign", "-p", fork ?? "", "-m", "squash", `${tip}^{tree}`];
  return fork !== undefined && hasTwins(gitLines(place, squash)[0]);
}

/** What HEAD's reflogs remember of a branch, which outlasts the branch. */
function readReflogs(root: string, branch: string): { lastTip?: string; hadCommits: boolean } {
  const dir = findCheckout(root)?.commonDir ?? root;
  const worktrees = listNames(path.join(dir, "worktrees")).map((name) => path.join(dir, "worktrees", name));
  const isCommit = (action: string): boolean => /^(?:commit|cherry-pick|revert|am)\b/.test(action);
  const read = (...parts: string[]): RegExpExecArray[] => [...readIfThere(path.join(...parts)).matchAll(REFLOG_LINE)];
  let lastTip: string | undefined;
  let hadCommits = read(dir, "logs", "refs", "heads", branch).some(([, , action = ""]) => isCommit(action));
  let isOnIt = false;
  for (const [, before, action = ""] of [dir, ...worktrees].flatMap((each) => read(each, "logs", "HEAD"))) {
    const [, from, to] = /^checkout: moving from (\S+) to (\S+)/.exec(action) ?? [];
    if (from === branch) lastTip = before;
    if (to) isOnIt = to === branch;
    hadCommits ||= isOnIt && isCommit(action);
  }
  return { lastTip, hadCommits };
}

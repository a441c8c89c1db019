// Whether the branch on which something was learnt has come into the default branch, by any kind of merge.

import path from "node:path";
import { listNames, readIfThere } from "../base/files.ts";
import { type DefaultBranch, defaultBranch } from "./branches.ts";
import { findCheckout } from "./checkout.ts";
import { type GitPlace, gitLines, isAncestor } from "./run.ts";

/** `unknown`: this clone has no trace of the branch. */
export type MergeState = "merged" | "unmerged" | "unknown";
/** `commit` is one that the branch had. */
export type StateOfBranch = (branch: string, commit?: string) => MergeState;

/** A reviewer's last request, or a conflict, changes a few lines on the way. */
const REWRITTEN_SHARE = 0.8;
const MAX_FILES = 200;
const MAX_FORMER_TIPS = 5;
/** One line of a reflog: the commits before and after, and what was done. */
const REFLOG_LINE = /^(\w+) (\w+) [^\t]*\t(.*)/gm;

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
  const { formerTips, lastMade } = readReflogs(place.root, branch);
  const resolve = (name?: string): string | undefined =>
    name && !name.startsWith("-") ? gitLines(place, ["rev-parse", "-q", "--verify", `${name}^{commit}`])[0] : undefined;
  const then = resolve(commit);
  const tips = [`refs/heads/${branch}`, `refs/remotes/${base.remote}/${branch}`, ...formerTips].flatMap(
    (name) => resolve(name) ?? [],
  );
  // A name such as `fix` is used again and again, so a tip counts only if it grew from the session's commit.
  const own = tips.find((tip) => !then || isAncestor(place, then, tip)) ?? then;
  if (!own) return "unknown";
  // A merge that is made here counts before it is pushed.
  const targets = [...new Set([base.commit, resolve(`refs/heads/${base.name}`) ?? base.commit])];
  const isIn = (target: string): boolean => {
    if (!isAncestor(place, own, target)) return isRewrittenIn(place, own, target);
    // A branch with no commit of its own is an ancestor too.
    return (lastMade !== undefined && isAncestor(place, lastMade, target)) || !isOnMainLine(place, own, target);
  };
  if (targets.some(isIn)) return "merged";
  return tips.length > 0 ? "unmerged" : "unknown";
}

function isOnMainLine(place: GitPlace, commit: string, target: string): boolean {
  const line = gitLines(place, ["rev-list", "--first-parent", "--parents", `${commit}..${target}`]);
  return commit === target || line.some((row) => row.split(" ")[1] === commit);
}

/** Whether `target` has since made nearly all of the branch's changes, as a squash or a rebase does. */
function isRewrittenIn(place: GitPlace, tip: string, target: string): boolean {
  const [fork] = gitLines(place, ["merge-base", target, tip]);
  if (!fork) return false;
  const files = gitLines(place, ["diff-tree", "-r", "--name-only", fork, tip]).slice(0, MAX_FILES);
  const patch = ["-p", "-U0", "--no-renames", "--", ...files.map((file) => `:(top,literal)${file}`)];
  const commits = gitLines(place, ["rev-list", "--no-merges", `${fork}..${target}`]);
  const own = changedLines(gitLines(place, ["diff-tree", fork, tip, ...patch]));
  const theirs = changedLines(gitLines(place, ["diff-tree", "--stdin", ...patch], commits));
  return own.size > 0 && [...own].filter((line) => theirs.has(line)).length >= own.size * REWRITTEN_SHARE;
}

/** Each file of a patch, and each line with words that it adds or removes there. */
function changedLines(patch: string[]): Set<string> {
  const lines = new Set<string>();
  let file = "";
  for (const line of patch) {
    if (line.startsWith("diff --git ")) file = line;
    if (line === file || /^[-+](?!--|\+\+).*\w/.test(line)) lines.add(`${file} ${line}`);
  }
  return lines;
}

/** What the reflogs remember of a branch, which outlasts it: where it was left, and the last commit made on it. */
function readReflogs(root: string, branch: string): { formerTips: string[]; lastMade?: string } {
  const dir = findCheckout(root)?.commonDir ?? root;
  const worktrees = listNames(path.join(dir, "worktrees")).map((name) => path.join(dir, "worktrees", name));
  const makesCommit = (action = ""): boolean =>
    /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|continue)\):/.test(action);
  const read = (...parts: string[]): RegExpExecArray[] => [...readIfThere(path.join(...parts)).matchAll(REFLOG_LINE)];
  const formerTips: string[] = [];
  let lastMade = read(dir, "logs", "refs", "heads", branch).findLast(([, , , action]) => makesCommit(action))?.[2];
  let isOnIt = false;
  for (const [, before = "", after, action = ""] of [dir, ...worktrees].flatMap((each) => read(each, "logs", "HEAD"))) {
    const [, from, to] = /^checkout: moving from (\S+) to (\S+)/.exec(action) ?? [];
    if (from === branch) formerTips.unshift(before);
    if (to) isOnIt = to === branch;
    if (isOnIt && makesCommit(action)) lastMade = after;
  }
  return { formerTips: formerTips.slice(0, MAX_FORMER_TIPS), lastMade };
}

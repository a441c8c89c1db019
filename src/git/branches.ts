// Which branch is the default one, and what has been merged into it.

import { remembering } from "../base/lists.ts";
import { rootsByWorktree } from "./checkout.ts";
import { listDifferences } from "./commits.ts";
import { currentBranch } from "./head.ts";
import { locateRemote } from "./remotes.ts";
import { configValue, isAncestor, listRemotes, mergeBase, readReflog, resolveCommit } from "./revisions.ts";
import { askOffline, askOnce, type GitPlace, hasGit, type Input, linesOf, run } from "./run.ts";

/** `ref` is its full name: the remote's copy where there is one. `remote` is the one that has it. */
export type DefaultBranch = { name: string; ref: string; commit: string; remote?: string };
/** By full name. `target` is the ref that a symbolic one points at, and `tracks` the remote that a branch follows. */
type Refs = Map<string, { commit: string; target?: string; tracks?: string }>;

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

/** The remote's default branch, else the local one. Undefined outside git, and before the first commit. */
export function defaultBranch(place: GitPlace): DefaultBranch | undefined {
  if (!hasGit(place)) return undefined;
  const refs = readRefs(place);
  const remote = chooseRemote(place, refs);
  const [theirs, ours] = [`refs/remotes/${remote}/`, "refs/heads/"];
  const find = (prefix: string, names: (string | undefined)[]): DefaultBranch | undefined => {
    const name = names.find((each) => each && refs.has(prefix + each));
    const commit = refs.get(prefix + name)?.commit;
    return name && commit ? { name, ref: prefix + name, commit, remote } : undefined;
  };
  const usual = find(theirs, [namedBy(refs, remote), ...USUAL_DEFAULTS]) ?? find(ours, USUAL_DEFAULTS);
  if (usual) return usual;
  // Whatever is chosen must not change with the checkout.
  const others = [configValue(place, "init.defaultBranch"), firstBranch(place), "develop"];
  return find(theirs, [...others, ...namesBelow(refs, theirs)]) ?? find(ours, [...others, ...namesBelow(refs, ours)]);
}

function namedBy(refs: Refs, remote: string | undefined): string | undefined {
  const prefix = `refs/remotes/${remote}/`;
  return refs.get(`${prefix}HEAD`)?.target?.slice(prefix.length);
}

/** The one that the default branch tracks, of which `origin` may be a fork. Else `origin`, one that is tracked, or any. */
function chooseRemote(place: GitPlace, refs: Refs): string | undefined {
  const remotes = listRemotes(place);
  const defaults = [...remotes.map((remote) => namedBy(refs, remote)), ...USUAL_DEFAULTS];
  const trackedBy = (names: (string | undefined)[]): string | undefined =>
    names.map((name) => refs.get(`refs/heads/${name}`)?.tracks ?? "").find((remote) => remotes.includes(remote));
  const tracked = trackedBy(defaults);
  if (!remotes.includes("origin")) return tracked ?? trackedBy(namesBelow(refs, "refs/heads/")) ?? remotes[0];
  if (!tracked || tracked === "origin") return "origin";
  // A remote on another host is no upstream, but a mirror or a place to deploy to.
  return locateRemote(place, tracked).host === locateRemote(place, "origin").host ? tracked : "origin";
}

function readRefs(place: GitPlace): Refs {
  const format = "--format=%(refname) %(objectname) %(symref) %(upstream:remotename)";
  const rows = linesOf(run(place, ["for-each-ref", format, "refs/heads", "refs/remotes"])).map((row) => row.split(" "));
  return new Map(rows.map(([ref = "", commit = "", target, tracks]) => [ref, { commit, target, tracks }]));
}

/** Less team mode's own branches. */
function namesBelow(refs: Refs, prefix: string): string[] {
  const names = [...refs.keys()].filter((ref) => ref.startsWith(prefix)).map((ref) => ref.slice(prefix.length));
  return names.filter((name) => !name.startsWith("cwm/"));
}

/** The branch on which this repository began, as far as its reflog tells. */
function firstBranch(place: GitPlace): string | undefined {
  const left = readReflog(place, "main-worktree/HEAD").map(({ action }) => /^checkout: moving from (\S+)/.exec(action));
  return left.find(Boolean)?.[1] ?? currentBranch(place);
}

// Whether the branch on which something was learnt has come into the default branch, by any kind of merge.

/** `unknown`: this clone has no trace of the branch. */
export type MergeState = "merged" | "unmerged" | "unknown";
/** `commit` is one that the branch had. */
export type StateOfBranch = (branch: string, commit?: string) => MergeState;

/** A reviewer's last request, or a conflict, changes a few lines on the way. */
const REWRITTEN_SHARE = 0.8;
const MAX_FILES = 200;
const MAX_FORMER_TIPS = 5;
const MAKES_COMMIT = /^(?:commit|cherry-pick|revert|am)\b|^[^:]*\((?:pick|continue)\):/;

export function createMergeCheck(place: GitPlace): StateOfBranch {
  const states = new Map<string, MergeState>();
  let base: DefaultBranch | undefined;
  const resolve = remembering((name) => resolveCommit(place, name));
  const recall = remembering((branch) => recallBranch(place, branch));
  return (branch, commit) => {
    base ??= defaultBranch(place);
    if (!base || branch === base.name) return "merged";
    const key = `${branch} ${commit}`;
    const state = states.get(key) ?? findMergeState({ place, base, resolve, recall }, branch, commit);
    states.set(key, state);
    return state;
  };
}

/** The files that a branch has changed, from the top, with those not yet committed. Undefined for the default branch. */
export function listTouched(place: GitPlace, branch: string): string[] | undefined {
  const base = defaultBranch(place);
  const tip = base && branch !== base.name && resolveCommit(place, `refs/heads/${branch}`);
  const fork = tip && mergeBase(place, base.commit, tip);
  if (!fork) return undefined;
  const committed = listDifferences(place, fork, tip).map(({ file }) => file);
  if (branch !== currentBranch(place)) return committed;
  const status = run(place, ["--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames"]);
  return [...committed, ...linesOf(status, "\0").map((line) => line.slice("?? ".length))];
}

/** The entries of one branch have many commits, and git is asked only once for what they share. */
type Check = {
  place: GitPlace;
  base: DefaultBranch;
  resolve: (name: string) => string | undefined;
  recall: (branch: string) => ReturnType<typeof recallBranch>;
};

function findMergeState(
  { place, base, resolve, recall }: Check,
  branch: string,
  commit: string | undefined,
): MergeState {
  const { formerTips, lastMade } = recall(branch);
  const then = commit && resolve(commit);
  const remotes = [...new Set([base.remote, "origin"])];
  const refs = [`refs/heads/${branch}`, ...remotes.map((remote) => `refs/remotes/${remote}/${branch}`)];
  const tips = [...new Set([...refs.map(resolve).filter((tip) => tip !== undefined), ...formerTips])];
  // A name such as `fix` is used again and again, so a tip counts only if it grew from the session's commit.
  const own = tips.find((tip) => !then || isAncestor(place, then, tip)) ?? then;
  if (!own) return "unknown";
  // A merge that is made here counts before it is pushed.
  const targets = [...new Set([base.commit, resolve(`refs/heads/${base.name}`) ?? base.commit])];
  const isIn = (target: string): boolean => {
    if (!isAncestor(place, own, target)) return askOffline(place, (here) => isRewrittenIn(here, own, target)) ?? false;
    // A branch with no commit of its own is an ancestor too.
    return (lastMade !== undefined && isAncestor(place, lastMade, target)) || !isOnMainLine(place, own, target);
  };
  if (targets.some(isIn)) return "merged";
  return tips.length > 0 ? "unmerged" : "unknown";
}

function isOnMainLine(place: GitPlace, commit: string, target: string): boolean {
  const line = linesOf(askOnce(place, ["rev-list", "--first-parent", "--parents", `${commit}..${target}`]));
  return commit === target || line.some((row) => row.split(" ")[1] === commit);
}

/** Whether `target` has since made nearly all of the branch's changes, as a squash or a rebase does. */
function isRewrittenIn(place: GitPlace, tip: string, target: string): boolean {
  const fork = mergeBase(place, target, tip);
  if (!fork) return false;
  const ask = (args: string[], input?: Input): string[] => linesOf(askOnce(place, args, input));
  const files = ask(["diff-tree", "-r", "--name-only", fork, tip]).slice(0, MAX_FILES);
  const patch = ["-p", "-U0", "--no-renames", "--", ...files.map((file) => `:(top,literal)${file}`)];
  const commits = ask(["rev-list", "--no-merges", `${fork}..${target}`]);
  const own = changedLines(ask(["diff-tree", fork, tip, ...patch]));
  const theirs = changedLines(ask(["diff-tree", "--stdin", ...patch], commits));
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
function recallBranch(place: GitPlace, branch: string): { formerTips: string[]; lastMade?: string } {
  const formerTips: string[] = [];
  let lastMade = readReflog(place, `refs/heads/${branch}`).findLast(({ action }) => MAKES_COMMIT.test(action))?.commit;
  const linked = [...rootsByWorktree(place.root).keys()].filter(Boolean);
  // Each worktree's HEAD, by the name that it has in all of them.
  for (const head of ["main-worktree/HEAD", ...linked.map((name) => `worktrees/${name}/HEAD`)]) {
    let isOnIt = false;
    let before: string | undefined;
    for (const { commit, action } of readReflog(place, head)) {
      const [, from, to] = /^checkout: moving from (\S+) to (\S+)/.exec(action) ?? [];
      if (from === branch && before) formerTips.unshift(before);
      if (to) isOnIt = to === branch;
      if (isOnIt && MAKES_COMMIT.test(action)) lastMade = commit;
      before = commit;
    }
  }
  return { formerTips: formerTips.slice(0, MAX_FORMER_TIPS), lastMade };
}

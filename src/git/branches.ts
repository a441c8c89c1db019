// Which branch is the default one.

import { currentBranch } from "./head.ts";
import { locateRemote } from "./remotes.ts";
import { readReflog } from "./revisions.ts";
import { type GitPlace, hasGit, linesOf, run } from "./run.ts";
import { configValue, listRemotes } from "./settings.ts";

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

// Which branch is the default one.

import { currentBranch } from "./head.ts";
import { readReflog } from "./revisions.ts";
import { type GitPlace, hasGit, linesOf, run, tryRun } from "./run.ts";
import { configValue, listRemotes } from "./settings.ts";

/** `ref` is its full name: the remote's copy where there is one. `remote` is where a team shares its work. */
export type DefaultBranch = { name: string; ref: string; commit: string; remote?: string };
/** By full name. `target` is the ref that a symbolic one points at. */
type Refs = Map<string, { commit: string; target?: string }>;

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

/** The remote's default branch, else the local one. Undefined outside git, and before the first commit. */
export function defaultBranch(place: GitPlace): DefaultBranch | undefined {
  if (!hasGit(place)) return undefined;
  const remote = chooseRemote(place);
  const refs = readRefs(place);
  const [theirs, ours] = [`refs/remotes/${remote}/`, "refs/heads/"];
  const find = (prefix: string, names: (string | undefined)[]): DefaultBranch | undefined => {
    const name = names.find((each) => each && refs.has(prefix + each));
    const commit = refs.get(prefix + name)?.commit;
    return name && commit ? { name, ref: prefix + name, commit, remote } : undefined;
  };
  const named = refs.get(`${theirs}HEAD`)?.target?.slice(theirs.length);
  const usual = find(theirs, [named, ...USUAL_DEFAULTS]) ?? find(ours, USUAL_DEFAULTS);
  if (usual) return usual;
  // Whatever is chosen must not change with the checkout.
  const others = [configValue(place, "init.defaultBranch"), firstBranch(place), "develop"];
  return find(theirs, [...others, ...namesBelow(refs, theirs)]) ?? find(ours, [...others, ...namesBelow(refs, ours)]);
}

/** `origin`, else one that a branch tracks, else any. */
function chooseRemote(place: GitPlace): string | undefined {
  const remotes = listRemotes(place);
  if (remotes.includes("origin")) return "origin";
  if (remotes.length < 2) return remotes[0];
  const tracking = linesOf(tryRun(place, ["config", "--get-regexp", "^branch\\..*\\.remote$"]));
  return remotes.find((remote) => tracking.some((line) => line.endsWith(` ${remote}`))) ?? remotes[0];
}

function readRefs(place: GitPlace): Refs {
  const listed = run(place, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref)",
    "refs/heads",
    "refs/remotes",
  ]);
  const rows = linesOf(listed).map((line) => line.split(" "));
  return new Map(rows.map(([ref = "", commit = "", target]) => [ref, { commit, target }]));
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

// Which branch is checked out, which is the default one, and what git is in the middle of.

import fs from "node:fs";
import path from "node:path";
import { readIfThere } from "../base/files.ts";
import { findCheckout } from "./checkout.ts";
import { type GitPlace, gitLines } from "./run.ts";

/** `ref` is its full name: the remote's copy where there is one. `remote` is where a team shares its work. */
export type DefaultBranch = { name: string; ref: string; commit: string; remote?: string };

export const USUAL_DEFAULTS = ["main", "master", "trunk"];

const OPERATIONS = {
  MERGE_HEAD: "merge",
  "rebase-merge": "merge",
  "rebase-apply": "merge",
  CHERRY_PICK_HEAD: "merge",
  REVERT_HEAD: "merge",
  BISECT_LOG: "bisect",
} as const;

/** `merge` stands for a rebase, cherry-pick or revert too. This starts no process. */
export function operationUnderWay(dir: string): "merge" | "bisect" | undefined {
  const gitDir = findCheckout(dir)?.gitDir;
  return Object.entries(OPERATIONS).find(([sign]) => gitDir && fs.existsSync(path.join(gitDir, sign)))?.[1];
}

/** Undefined on a detached HEAD, and outside git. This starts no process. */
export function currentBranch(dir: string): string | undefined {
  const gitDir = findCheckout(dir)?.gitDir;
  // With the reftable format this file holds only `.invalid`.
  return gitDir && /^ref: refs\/heads\/([^.].*)/.exec(readIfThere(path.join(gitDir, "HEAD")))?.[1];
}

/** The remote's default branch, else the local one. Undefined outside git, and before the first commit. */
export function defaultBranch(place: GitPlace): DefaultBranch | undefined {
  const remotes = gitLines(place, ["remote"]);
  const remote = remotes.includes("origin") ? "origin" : (remotes.find((name) => isTracked(place, name)) ?? remotes[0]);
  const listed = gitLines(place, [
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref)",
    "refs/heads",
    "refs/remotes",
  ]);
  const refs = new Map(
    listed.map((line) => line.split(" ")).map(([ref = "", commit = "", target]) => [ref, { commit, target }]),
  );
  const [theirs, ours] = [`refs/remotes/${remote}/`, "refs/heads/"];
  const find = (prefix: string, names: (string | undefined)[]): DefaultBranch | undefined => {
    const name = names.find((each) => each && refs.has(prefix + each));
    const commit = refs.get(prefix + name)?.commit;
    return name && commit ? { name, ref: prefix + name, commit, remote } : undefined;
  };
  const named = refs.get(`${theirs}HEAD`)?.target?.slice(theirs.length);
  const usual = find(theirs, [named, ...USUAL_DEFAULTS]) ?? find(ours, USUAL_DEFAULTS);
  if (usual) return usual;
  const others = [...gitLines(place, ["config", "init.defaultBranch"]), firstBranch(place.root), "develop"];
  // Whatever is chosen must not change with the checkout.
  const anyIn = (prefix: string): string[] =>
    [...refs.keys()].flatMap((ref) =>
      ref.startsWith(prefix) && !ref.startsWith(`${prefix}cwm/`) ? ref.slice(prefix.length) : [],
    );
  return find(theirs, [...others, ...anyIn(theirs)]) ?? find(ours, [...others, ...anyIn(ours)]);
}

function isTracked(place: GitPlace, remote: string): boolean {
  return gitLines(place, ["config", "--get-regexp", "^branch\\..*\\.remote$"]).some((line) =>
    line.endsWith(` ${remote}`),
  );
}

/** The branch on which this repository began, as far as its reflog tells. */
function firstBranch(root: string): string | undefined {
  const reflog = readIfThere(path.join(findCheckout(root)?.commonDir ?? root, "logs", "HEAD"));
  return /\tcheckout: moving from (\S+)/.exec(reflog)?.[1] ?? currentBranch(root);
}

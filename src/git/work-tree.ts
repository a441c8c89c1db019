// Questions about a work tree's files. A path that is given is absolute, or from `place.root`.

import fs from "node:fs";
import path from "node:path";
import { realPath, relativePath } from "../base/files.ts";
import type { Env } from "../base/process.ts";
import { isFuture } from "../base/time.ts";
import { findCheckout } from "./checkout.ts";
import { readRef } from "./head.ts";
import { isOutside, listTips, readReflog, resolveCommit } from "./revisions.ts";
import { type GitPlace, hasGit, linesOf, run, tryRun } from "./run.ts";

/** The tracked files that match git's pathspecs, or all of them, from `place.root`. */
export function listTracked(place: GitPlace, pathspecs: string[] = []): string[] {
  return hasGit(place) ? linesOf(run(place, ["ls-files", "-z", "--", ...pathspecs]), "\0") : [];
}

/** Whether a repository holds the file that a path leads to. Undefined where there is one, but no git to ask. */
export function isTracked(given: string, env: Env): boolean | undefined {
  const file = realPath(given);
  const place = { root: path.dirname(file), env };
  if (!fs.existsSync(file) || !findCheckout(place.root)) return false;
  return hasGit(place) ? listTracked(place, [`:(icase,literal)${path.basename(file)}`]).length > 0 : undefined;
}

/** The absolute paths that `git stash pop` would write, for each stash made after a time. */
export function listStashed(place: GitPlace, after: number): string[] {
  const top = findCheckout(place.root)?.top;
  if (!top || !readRef(place, "refs/stash")) return [];
  const stashes = readReflog(place, "refs/stash").filter(({ at }) => at > after && !isFuture(at));
  return stashes.flatMap(({ commit }) => {
    const changed = run(place, ["diff-tree", "-r", "-z", "--name-only", `${commit}^1`, commit]);
    // A stash has a third parent only where it holds untracked files.
    const third = resolveCommit(place, `${commit}^3`);
    const untracked = third ? run(place, ["ls-tree", "-rz", "--name-only", "--full-tree", third]) : "";
    return linesOf(changed + untracked, "\0").map((file) => path.join(top, file));
  });
}

/** The absolute paths of the committed files, at or below `paths`, that a sparse checkout keeps off the disk. */
export function listLeftOut(place: GitPlace, paths: string[]): string[] {
  const gitDir = findCheckout(place.root)?.gitDir;
  if (!gitDir || !fs.existsSync(path.join(gitDir, "info", "sparse-checkout"))) return [];
  const inside = paths.filter((file) => !isOutside(place, file));
  if (inside.length === 0) return [];
  const tagged = linesOf(run(place, ["--literal-pathspecs", "ls-files", "-tz", "--", ...inside]), "\0");
  const skipped = tagged.filter((line) => line.startsWith("S ")).map((line) => path.join(place.root, line.slice(2)));
  return skipped.filter((file) => !fs.existsSync(file));
}

/** Whether some local branch has a folder that the commit at HEAD lacks. */
export function isOnlyOnOtherBranches(place: GitPlace, dir: string): boolean {
  const tips = isOutside(place, dir) ? [] : listTips(place, ["refs/heads"]);
  if (tips.length === 0) return false;
  const folder = relativePath(place.root, path.resolve(place.root, dir));
  const names = ["HEAD", ...tips].map((tip) => `${tip}:./${folder}`);
  const [here, ...others] = linesOf(run(place, ["cat-file", "--batch-check=%(objecttype)"], names));
  return here !== "tree" && others.includes("tree");
}

/** Whether git lists anything at or below a path as changed, staged or untracked. */
export function isUncommitted(place: GitPlace, file: string): boolean {
  if (!hasGit(place) || isOutside(place, file)) return false;
  const status = ["--no-optional-locks", "--literal-pathspecs", "status", "--porcelain", "-unormal"];
  return run(place, [...status, "--", file]) !== "";
}

/** Whether git would refuse to add a file. It never ignores one that it tracks. */
export function refusesToAdd(place: GitPlace, file: string): boolean {
  return tryRun(place, ["check-ignore", "-q", "--", file]) !== undefined;
}

/** Each line of a tracked text file that holds a text. */
export function findInTracked(place: GitPlace, text: string): { file: string; line: number }[] {
  const options = ["-I", "-n", "-z", "-o", "-F", "--no-color", "--no-column", "--no-full-name"];
  const matches = new Set(linesOf(tryRun(place, ["grep", ...options, "-e", text])));
  return [...matches].map((match) => match.split("\0")).map(([file = "", line]) => ({ file, line: Number(line) }));
}

// Questions about commits, refs and settings. A project without git, or without a commit, has no commits or refs.

import path from "node:path";
import { isInside } from "../base/files.ts";
import { findCheckout } from "./checkout.ts";
import { askOffline, type GitPlace, hasGit, linesOf, readObjects, run, tryRun } from "./run.ts";

/** The full id of the commit that a ref, or part of an id, names. Undefined where this clone has no such commit. */
export function resolveCommit(place: GitPlace, name: string): string | undefined {
  return name.startsWith("-") ? undefined : tryRun(place, ["rev-parse", "--verify", "-q", `${name}^{commit}`]);
}

/** `resolveCommit`, abbreviated as git does. */
export function shortCommit(place: GitPlace, name = "HEAD"): string | undefined {
  if (name.startsWith("-")) return undefined;
  return tryRun(place, ["rev-parse", "--verify", "-q", "--short", `${name}^{commit}`]);
}

/** Both commits must exist. */
export function isAncestor(place: GitPlace, older: string, newer: string): boolean {
  return older === newer || tryRun(place, ["merge-base", "--is-ancestor", older, newer]) !== undefined;
}

/** Both commits must exist. Undefined where they share no history. */
export function mergeBase(place: GitPlace, one: string, other: string): string | undefined {
  return tryRun(place, ["merge-base", one, other]);
}

/** The distinct commits at the refs below the prefixes, such as `refs/heads`. */
export function listTips(place: GitPlace, prefixes: string[]): string[] {
  if (!hasGit(place)) return [];
  return [...new Set(linesOf(run(place, ["for-each-ref", "--format=%(objectname)", ...prefixes])))];
}

/** A file's text in a commit, byte for byte, if this clone holds it. `file` is from `place.root`, with forward slashes. */
export function readFileAt(place: GitPlace, commit: string, file: string): string | undefined {
  const id = isOutside(place, file) ? undefined : tryRun(place, ["rev-parse", "--verify", "-q", `${commit}:./${file}`]);
  return id && askOffline(place, (here) => readObjects(here, [id])[0]?.toString());
}

/** What `git log` prints, whatever the user's settings. A revision that is missing, as HEAD is at first, is passed over. */
export function readLog(place: GitPlace, args: string[]): string {
  return hasGit(place) ? run(place, ["log", "--ignore-missing", "--no-show-signature", "--no-color", ...args]) : "";
}

/** Oldest first. `at` is the time of the commit. `action` is such as "checkout: moving from main to fix". */
export function readReflog(place: GitPlace, ref: string): { commit: string; at: number; action: string }[] {
  const log = readLog(place, ["--walk-reflogs", "--format=%H %ct %gs", ref, "--"]);
  const moves = [...log.matchAll(/^(\w+) (\d+) (.*)/gm)].reverse();
  return moves.map(([, commit = "", seconds, action = ""]) => ({ commit, at: Number(seconds) * 1000, action }));
}

/**
 * The branches that were both entered and left, oldest first; empty for a detached HEAD. The reflog counts in seconds, so
 * `since` is the end of the second of the switch.
 */
export function listLeftBranches(place: GitPlace): { branch: string; since: number }[] {
  const log = readLog(place, ["--walk-reflogs", "--date=unix", "--format=%gd %gs", "HEAD", "--"]);
  const switches = [...log.matchAll(/^\S+\{(\d+)\} checkout: moving from (\S+)/gm)].reverse();
  // Only the switch that leaves a branch tells it from a tag, by giving a commit for that.
  return switches.slice(1).flatMap(([, left, name = ""], index) => {
    const since = Number(switches[index]?.[1]) * 1000 + 999;
    return since < Number(left) * 1000 ? { branch: name.replace(/^[0-9a-f]{40,}$/, ""), since } : [];
  });
}

/** Git refuses a path that leads out of its work tree, as that of a wiki kept elsewhere does. */
export function isOutside({ root }: GitPlace, file: string): boolean {
  const top = findCheckout(root)?.top;
  return !top || !isInside(top, path.resolve(root, file));
}

// What git's configuration says.

export function configValue(place: GitPlace, key: string): string | undefined {
  return tryRun(place, ["config", "--get", key]);
}

/** The user's name as an entry's `by` field holds it. */
export function authorName(place: GitPlace): string | undefined {
  return configValue(place, "user.name")?.replace(/["<>]/g, "").replace(/\s+/g, " ").trim() || undefined;
}

export function listRemotes(place: GitPlace): string[] {
  return hasGit(place) ? linesOf(run(place, ["remote"])) : [];
}

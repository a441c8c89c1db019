// What commands ask of past commits. Paths are from `place.root`, unless a function says otherwise.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { isOutside, listTips, mergeBase, readFileAt, readLog, resolveCommit } from "./revisions.ts";
import { askOffline, type GitPlace, linesOf, run, tryRun } from "./run.ts";

/** `stamp` is the committer's time, with their zone: `2026-03-01T09:30:00+01:00`. */
export type CommitMessage = { id: string; stamp: string; author: string; text: string };
/** `since` is in epoch milliseconds. */
export type Range = { tip: string; since?: number; limit?: number; folder?: string };

const literal = (file: string): string => `:(literal)${file}`;

/** Newest first, less merges. */
export function listMessages(place: GitPlace, { tip, since, limit, folder }: Range): CommitMessage[] {
  const options = ["-z", "--no-merges", "--no-notes", "--encoding=UTF-8", "--format=%H %cI %an%n%B"];
  if (since !== undefined) options.push(`--since=@${Math.max(0, Math.floor(since / 1000))} +0000`);
  if (limit !== undefined) options.push(`--max-count=${limit}`);
  const log = readLog(place, [...options, tip, "--", ...(folder ? [folder] : [])]);
  return linesOf(log, "\0").map((record) => {
    const [, id = "", stamp = "", author = "", text = ""] = /^(\w+) (\S+) (.*)\n([\s\S]*)/.exec(record) ?? [];
    return { id, stamp, author, text };
  });
}

/** By commit. One that changed no file is left out. */
export function listChangedFiles(place: GitPlace, commits: string[]): Map<string, string[]> {
  if (commits.length === 0) return new Map();
  const listed = run(place, ["diff-tree", "--stdin", "-r", "-z", "--root", "--name-only", "--relative"], commits);
  const files = new Map<string, string[]>(commits.map((commit) => [commit, []]));
  let current: string[] = [];
  for (const record of linesOf(listed, "\0")) {
    const next = files.get(record);
    if (next) current = next;
    else current.push(record);
  }
  return new Map([...files].filter(([, own]) => own.length > 0));
}

/** The files that HEAD has changed since it parted from `base`. None where the two share no history. */
export function listChangedSince(place: GitPlace, base: string): string[] {
  const fork = resolveCommit(place, "HEAD") && mergeBase(place, base, "HEAD");
  return fork ? linesOf(run(place, ["diff-tree", "-r", "-z", "--name-only", "--relative", fork, "HEAD"]), "\0") : [];
}

/** When a commit last changed a path, as `CommitMessage` gives it. Undefined where none ever did. */
export function lastChanged(place: GitPlace, file: string): string | undefined {
  return readLog(place, ["-1", "--format=%cI", "HEAD", "--", literal(file)]) || undefined;
}

/** The paths, from the top, that a file has had or was copied from. */
export function listEarlierPaths(place: GitPlace, file: string): string[] {
  const options = ["--follow", "--no-relative", "--format=", "--name-only", "-z"];
  return [...new Set(linesOf(readLog(place, [...options, "HEAD", "--", literal(file)]), "\0"))];
}

/** The absolute paths in a folder that a commit or the work tree has deleted. */
export function listDeleted(place: GitPlace, dir: string): string[] {
  if (isOutside(place, dir) || !resolveCommit(place, "HEAD")) return [];
  const options = ["-z", "--name-only", "--no-renames", "--relative", "--diff-filter=D", "HEAD", "--", literal(dir)];
  const names = linesOf(run(place, ["diff-index", ...options]) + readLog(place, ["--format=", ...options]), "\0");
  return [...new Set(names)].map((name) => path.join(place.root, name));
}

/** When a text first came into a folder's files, on any branch. To move or re-indent it does not count. */
export function firstWritten(place: GitPlace, text: string, folder: string): Date | undefined {
  const stamps = linesOf(readLog(place, ["--all", "--format=%at", `-S${text}`, "--", literal(folder)]));
  return stamps.length > 0 ? new Date(1000 * Math.min(...stamps.map(Number))) : undefined;
}

// Where a text is to be found: in the work tree, on any branch, or in the past. Paths are absolute.

/** The files of the work tree, less ignored ones, that hold any of the texts. */
export function findInFiles(place: GitPlace, texts: string[]): string[] {
  if (texts.length === 0) return [];
  const found = tryRun(place, ["grep", "-lzIF", "--untracked", "-f", "-"], texts);
  return linesOf(found, "\0").map((file) => path.join(place.root, file));
}

/** Each match of a basic regular expression below a folder, at the tip of any branch or in the stash. */
export function findOnBranches(place: GitPlace, pattern: string, dir: string): string[] {
  const tips = isOutside(place, dir) ? [] : listTips(place, ["refs/heads", "refs/remotes", "refs/stash"]);
  if (tips.length === 0) return [];
  const [, , untracked] = linesOf(readLog(place, ["-1", "--format=%P", "refs/stash", "--"]), " ");
  const trees = untracked ? [...tips, untracked] : tips;
  return linesOf(tryRun(place, ["--literal-pathspecs", "grep", "-hoG", "-e", pattern, ...trees, "--", dir]));
}

const pickaxe = (text: string, file: string): string[] => ["--format=%H", `-S${text}`, "--", literal(file)];

/** Whether a commit made since a time, on any branch, put the text into the file. */
export function wasEverCommitted(place: GitPlace, text: string, file: string, since: number): boolean {
  if (isOutside(place, file)) return false;
  const options = ["-1", "--all", `--since=${new Date(since).toISOString()}`, ...pickaxe(text, file)];
  return askOffline(place, (here) => readLog(here, options)) !== "";
}

/** What the commit that first brought a text into a folder did there, to the files that got the text or were removed. */
export function findFirstAdding(place: GitPlace, text: string, dir: string): Change[] {
  if (isOutside(place, dir)) return [];
  const commit = linesOf(readLog(place, ["HEAD", "--branches", "--remotes", ...pickaxe(text, dir)])).at(-1);
  if (!commit) return [];
  const list = (...filter: string[]): string[] => {
    const options = ["-r", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", "--relative", ...filter];
    return linesOf(run(place, ["diff-tree", ...options, commit, "--", literal(dir)]), "\0");
  };
  return [...new Set([...list(`-S${text}`), ...list("--diff-filter=D")])].map((file) => ({
    file: path.join(place.root, file),
    before: readFileAt(place, `${commit}^`, file) ?? null,
    after: readFileAt(place, commit, file) ?? null,
  }));
}

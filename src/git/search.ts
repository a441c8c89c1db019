// Where a text is to be found: in the work tree, on any branch, or in the past. Paths are absolute.
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { isOutside, listTips, readFileAt, readLog } from "./revisions.ts";
import { askOffline, type GitPlace, linesOf, run, tryRun } from "./run.ts";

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

const pickaxe = (text: string, file: string): string[] => ["--format=%H", `-S${text}`, "--", `:(literal)${file}`];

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
    return linesOf(run(place, ["diff-tree", ...options, commit, "--", `:(literal)${dir}`]), "\0");
  };
  return [...new Set([...list(`-S${text}`), ...list("--diff-filter=D")])].map((file) => ({
    file: path.join(place.root, file),
    before: readFileAt(place, `${commit}^`, file) ?? null,
    after: readFileAt(place, commit, file) ?? null,
  }));
}

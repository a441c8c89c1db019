// The default store: the wiki is the work tree's files, and a write waits while it would get in git's way.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { diskTree } from "../base/file-tree.ts";
import { readNoSymlink } from "../base/files.ts";
import { appendLines, toLf } from "../base/text.ts";
import { DAY_MS } from "../base/time.ts";
import { operationUnderWay } from "../git/head.ts";
import { isOnlyOnOtherBranches, listLeftOut, listStashed } from "../git/work-tree.ts";
import { readIndex } from "../project/pages.ts";
import type { Project, Site } from "../project/project.ts";
import { displayPath } from "../wiki/layout.ts";

/** An older stash is taken for a forgotten one, so that it does not hold the wiki up for ever. */
const STASH_MS = 2 * DAY_MS;

export function withWorkTreeStore(site: Site): Project {
  const project: Project = {
    ...site,
    files: diskTree(site.root),
    standIn: undefined,
    store: {
      name: "tree",
      refresh() {},
      write: (changes, toDisk) => toDisk(changes),
      catchUp() {},
      isBehind: () => false,
      whyEntriesWait: () => whyEntriesWait(project),
      whyEditsWait: (changes) => whyEditsWait(project, changes),
      ignore: (dir, rules) => [withRules(dir, ".gitignore", rules)],
    },
  };
  return project;
}

/** A new entry can go into a file of its own, which blocks no merge. */
function whyEntriesWait(project: Project): string | undefined {
  if (operationUnderWay(project) === "bisect") return "a bisect is under way";
  // A second wiki would block the way back.
  const isBeforeCwm = !readIndex(project) && isOnlyOnOtherBranches(project, project.knowledgeDir);
  return isBeforeCwm ? "this commit is from before the wiki" : whyLeftOut(project, project.dailyDir);
}

function whyEditsWait(project: Project, given: { file: string }[] = []): string | undefined {
  if (operationUnderWay(project) === "merge") return "a merge or rebase is under way";
  const waits = whyLeftOut(project, project.knowledgeDir) ?? whyEntriesWait(project);
  if (waits) return waits;
  // `git stash pop` would want to write those files.
  const stashed = given.length > 0 ? listStashed(project, Date.now() - STASH_MS) : [];
  const blocked = given.find(({ file }) => stashed.includes(file));
  return blocked && `a stash holds changes to ${displayPath(project, blocked.file)}. Pop or drop it`;
}

/** A committed page that is not on the disk would be taken for one that does not exist, and be overwritten. */
function whyLeftOut(project: Project, dir: string): string | undefined {
  if (listLeftOut(project, [dir]).length === 0) return undefined;
  const folder = displayPath(project, dir);
  return `this sparse checkout leaves out files of ${folder}. Run git sparse-checkout add ${folder}`;
}

/** The change that makes a `.gitignore` or `.gitattributes` in `dir` hold the given lines. */
export function withRules(dir: string, name: string, rules: string[]): Change {
  const file = path.join(dir, name);
  const before = readNoSymlink(file);
  const present = toLf(before ?? "")
    .split("\n")
    .map((line) => line.trim());
  const missing = rules.filter((rule) => !present.includes(rule));
  return { file, before, after: appendLines(before ?? "", missing) };
}

// When a write to the work tree would get in git's way. The check is made under the lock, just before the write.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { DAY_MS } from "../base/time.ts";
import { findCheckout } from "../git/checkout.ts";
import { operationUnderWay } from "../git/head.ts";
import { gitLines } from "../git/run.ts";
import { readIndex, treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { displayPath } from "../wiki/layout.ts";

/** An older stash is taken for a forgotten one, so that it does not hold the wiki up for ever. */
const STASH_MS = 2 * DAY_MS;

/** A new entry can go into a file of its own, which blocks no merge. */
export function whyEntriesWait(project: Project): string | undefined {
  if (project.writer) return undefined;
  if (operationUnderWay(project) === "bisect") return "a bisect is under way";
  return isBeforeCwm(project) ? "this commit is from before the wiki" : undefined;
}

export function whyEditsWait(project: Project, changes: Pick<Change, "file">[] = []): string | undefined {
  if (project.writer) return undefined;
  if (operationUnderWay(project) === "merge") return "a merge or rebase is under way";
  const stashed = findStashed(
    project,
    changes.map(({ file }) => file),
  );
  return (
    whyEntriesWait(project) ?? (stashed && `a stash holds changes to ${displayPath(project, stashed)}. Pop or drop it`)
  );
}

/** Whether this checkout has no wiki, though another branch has one. A second wiki would block the way back. */
function isBeforeCwm(project: Project): boolean {
  if (readIndex(project)) return false;
  const wiki = `./${treePath(project, project.knowledgeDir)}`;
  const tips = ["HEAD", ...gitLines(project, ["for-each-ref", "--format=%(objectname)", "refs/heads"])];
  const [here, ...others] = gitLines(
    project,
    ["cat-file", "--batch-check=%(objecttype)"],
    tips.map((tip) => `${tip}:${wiki}\n`).join(""),
  );
  return here !== "tree" && others.includes("tree");
}

/** The first of the files that `git stash pop` would want to write. */
export function findStashed(project: Project, files: string[]): string | undefined {
  const reflog = path.join(findCheckout(project.root)?.commonDir ?? "", "logs", "refs", "stash");
  if (files.length === 0 || !fs.existsSync(reflog)) return undefined;
  const stashes = gitLines(project, ["stash", "list", "--format=%ct %H"]).map((line) => line.split(" "));
  const stashed = stashes
    .filter(([seconds]) => Date.now() - Number(seconds) * 1000 < STASH_MS)
    .flatMap(([, stash]) => [
      ...gitLines(project, ["diff-tree", "-r", "--name-only", "--relative", `${stash}^1`, `${stash}`]),
      ...gitLines(project, ["ls-tree", "-r", "--name-only", `${stash}^3`]),
    ]);
  return files.find((file) => stashed.includes(treePath(project, file)));
}

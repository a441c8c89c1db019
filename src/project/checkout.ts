// What can be learned of a git checkout from its files, without the cost of starting git.
import fs from "node:fs";
import path from "node:path";
import { ifExists, realPath } from "../base/files.ts";

/** `mainTop` is the top of the main worktree; for a bare repository's worktree, the repository itself. */
export type Checkout = { top: string; gitDir: string; mainTop: string };

export function findCheckout(dir: string): Checkout | undefined {
  const dotGit = path.join(dir, ".git");
  const stats = fs.statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return path.dirname(dir) === dir ? undefined : findCheckout(path.dirname(dir));
  if (stats.isDirectory()) return { top: dir, gitDir: dotGit, mainTop: dir };
  const gitDir = path.resolve(dir, fs.readFileSync(dotGit, "utf8").replace("gitdir:", "").trim());
  const common = ifExists(() => fs.readFileSync(path.join(gitDir, "commondir"), "utf8").trim());
  if (!common) return { top: dir, gitDir, mainTop: dir };
  const commonDir = realPath(path.resolve(gitDir, common));
  return { top: dir, gitDir, mainTop: path.basename(commonDir) === ".git" ? path.dirname(commonDir) : commonDir };
}

/** The same folder in the main worktree. */
export function inMainWorktree(dir: string): string {
  const checkout = findCheckout(dir);
  return checkout ? path.join(checkout.mainTop, path.relative(checkout.top, dir)) : dir;
}

/** Whether a merge, rebase, cherry-pick or revert is under way. */
export function isMerging(dir: string): boolean {
  const gitDir = findCheckout(dir)?.gitDir;
  const signs = ["MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD"];
  return gitDir !== undefined && signs.some((name) => fs.existsSync(path.join(gitDir, name)));
}

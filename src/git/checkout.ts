// What can be learned of a git checkout from its files, without the cost of starting git.

import fs from "node:fs";
import path from "node:path";
import { isInside, listNames, readIfThere, realPath, relativePath } from "../base/files.ts";

export type Checkout = {
  top: string;
  gitDir: string;
  /** What all the worktrees share. It differs from `gitDir` only in a linked worktree. */
  commonDir: string;
  /** The top of the main worktree. Where git does not record one, as in a bare repository, the repository itself. */
  mainTop: string;
};

export function findCheckout(dir: string): Checkout | undefined {
  const dotGit = path.join(dir, ".git");
  const stats = fs.statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return path.dirname(dir) === dir ? undefined : findCheckout(path.dirname(dir));
  if (stats.isDirectory()) return { top: dir, gitDir: dotGit, commonDir: dotGit, mainTop: dir };
  const gitDir = realPath(path.resolve(dir, readIfThere(dotGit).replace("gitdir:", "").trim()));
  const commonDir = commonDirOf(gitDir);
  return { top: dir, gitDir, commonDir, mainTop: commonDir === gitDir ? dir : mainTopOf(commonDir) };
}

function commonDirOf(gitDir: string): string {
  // The repository of a linked worktree may be out of reach: moved, or not mounted in this container.
  const isLost = !fs.existsSync(gitDir) && path.basename(path.dirname(gitDir)) === "worktrees";
  return path.resolve(gitDir, isLost ? "../.." : readIfThere(path.join(gitDir, "commondir")).trim());
}

function mainTopOf(commonDir: string): string {
  if (path.basename(commonDir) === ".git") return path.dirname(commonDir);
  // A submodule's repository names its work tree.
  const [named = ""] = valuesIn(path.join(commonDir, "config"), "worktree");
  return realPath(path.resolve(commonDir, named));
}

/** Each value of a key in one of git's configuration files, whatever its section. */
export function valuesIn(file: string, key: string): string[] {
  const lines = readIfThere(file).matchAll(new RegExp(`^[ \\t]*${key}[ \\t]*=(.*)`, "gim"));
  return [...lines].map(([, value = ""]) => value.trim().replace(/^"(.*)"$/, "$1"));
}

/** The same folder in the main worktree. */
export function inMainWorktree(dir: string, checkout = findCheckout(dir)): string {
  if (!checkout || checkout.top === checkout.mainTop) return dir;
  return path.join(checkout.mainTop, path.relative(checkout.top, dir));
}

/** The same folder in each worktree, by `worktreeName`. A worktree that was deleted without git is among them. */
export function rootsByWorktree(dir: string): Map<string, string> {
  const checkout = findCheckout(dir);
  const roots = new Map([["", inMainWorktree(dir, checkout)]]);
  if (!checkout) return roots;
  const folder = path.join(checkout.commonDir, "worktrees");
  for (const name of listNames(folder)) {
    const dotGit = path.resolve(folder, name, readIfThere(path.join(folder, name, "gitdir")).trim());
    roots.set(name, path.join(realPath(path.dirname(dotGit)), path.relative(checkout.top, dir)));
  }
  return roots;
}

/** Whether a folder exists and can hold a wiki: it is no repository, nor the folder around a bare one. */
export function isWorkFolder(dir: string): boolean {
  if (!fs.existsSync(dir) || fs.existsSync(path.join(dir, "objects", "pack"))) return false;
  const checkout = findCheckout(dir);
  return !checkout || !valuesIn(path.join(checkout.gitDir, "config"), "bare").includes("true");
}

/** The folders that a checkout's `.gitmodules` names, whether or not they are checked out. */
export function submodulesOf(top: string): string[] {
  return valuesIn(path.join(top, ".gitmodules"), "path").map((relative) => path.resolve(top, relative));
}

/** The checkout of which this one is a submodule. */
export function superprojectOf({ top }: Checkout): Checkout | undefined {
  const outer = path.dirname(top) === top ? undefined : findCheckout(path.dirname(top));
  return outer && submodulesOf(outer.top).includes(top) ? outer : undefined;
}

/** The file of ignore rules that is never committed. All worktrees share it. */
export function excludeFile({ commonDir }: Checkout): string {
  return path.join(commonDir, "info", "exclude");
}

/** Where a file or folder of ours belongs in git's own folder: in no work tree, and shared by all of them. */
export function pathInGitFolder({ commonDir }: Checkout, name: `cwm-${string}`): string {
  return path.join(commonDir, name);
}

/** The name that git knows a linked worktree by, which outlasts `git worktree move`. Empty for the main one. */
export function worktreeName(checkout: Checkout | undefined): string {
  return checkout && checkout.gitDir !== checkout.commonDir ? path.basename(checkout.gitDir) : "";
}

// `cwm-state` in git's folder names the states of a repository's projects. Each line is a state's name, and then the
// project's path from the top: `shop-1a2b3c packages/shop`.

/** The file, and the project's path as its lines spell it. */
export type StateNote = { file: string; project: string };

const spell = (top: string, root: string): string => encodeURI(relativePath(top, root) || ".");

/** Undefined outside git, and where the repository is out of reach. */
export function stateNoteOf(root: string, checkout = findCheckout(root)): StateNote | undefined {
  if (!checkout || !fs.existsSync(checkout.commonDir)) return undefined;
  return { file: pathInGitFolder(checkout, "cwm-state"), project: spell(checkout.top, root) };
}

/** Oldest first. */
export function listNotedStates({ file, project }: StateNote): string[] {
  const lines = [...readIfThere(file).matchAll(/^([\w-]+) (\S+)$/gm)];
  return lines.filter((line) => line[2] === project).map(([, name = ""]) => name);
}

export function noteState(note: StateNote, name: string): void {
  try {
    if (!listNotedStates(note).includes(name)) fs.appendFileSync(note.file, `${name} ${note.project}\n`);
  } catch {
    // The git folder is read-only. The folder's own id still serves.
  }
}

/** Whether a main root is the same project of the same repository. In a bare one it lies inside git's folder. */
export function sharesNote(mainRoot: string, { file, project }: StateNote): boolean {
  const repository = path.dirname(file);
  if (isInside(repository, mainRoot)) return spell(repository, mainRoot) === project;
  const own = stateNoteOf(mainRoot);
  return own?.file === file && own.project === project;
}

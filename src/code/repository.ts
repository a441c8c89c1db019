// The repository that holds a project's code, and why it may not be fit to check.

import fs from "node:fs";
import path from "node:path";
import { isInside, realPath, relativePath } from "../base/files.ts";
import { findCheckout } from "../git/checkout.ts";
import { listTrackedDeep, listUntracked, readCloneLimits, readTop } from "../git/history.ts";
import { resolveCommit } from "../git/revisions.ts";
import { GitError, type GitPlace } from "../git/run.ts";
import type { Project } from "../project/project.ts";

/**
 * `root` is the top of the work tree, and every path in this folder is from there. `prefix` is the project's folder:
 * empty, or ending in a slash. `incomplete` says why a search of history may miss something.
 */
export type Repository = GitPlace & {
  project: Project;
  prefix: string;
  head: string;
  shallow: boolean;
  incomplete?: string;
};
/** `failed` says that there is a repository, and git could not be run on it. */
type NoRepository = { incomplete: string; failed?: boolean };

const SHALLOW = "The check for stale lines is incomplete: this is a shallow clone. Run git fetch --unshallow.";
const NEEDS_GIT = "that needs git, and a repository with a commit";

const unchecked = (why: string): NoRepository => ({ incomplete: `Stale lines are not checked: ${why}.` });

export function openRepository(project: Project): Repository | NoRepository {
  if (!findCheckout(project.root)) return unchecked(NEEDS_GIT);
  try {
    const top = { root: realPath(readTop(project)), env: project.env };
    const head = resolveCommit(top, "HEAD");
    if (!head) return unchecked(NEEDS_GIT);
    if (!isInside(top.root, project.knowledgeDir)) return unchecked("the wiki is outside the repository");
    const { shallow, partial } = readCloneLimits(top);
    // In a sparse checkout, code that is only hidden would seem gone; in a partial clone, git would fetch each old file.
    if (partial) return unchecked("this is a sparse checkout or a partial clone. Run the check in a full clone");
    const prefix = top.root === project.root ? "" : `${relativePath(top.root, project.root)}/`;
    return { ...top, project, prefix, head, shallow, incomplete: shallow ? SHALLOW : undefined };
  } catch (error) {
    if (error instanceof GitError) return { ...unchecked(error.said.replace(/\.$/, "")), failed: true };
    throw error;
  }
}

/** For a caller that needs no reason where there is none. */
export function findRepository(project: Project): Repository | undefined {
  const opened = openRepository(project);
  return "head" in opened ? opened : undefined;
}

/** The files of the work tree, less ignored ones. */
export function listWorkTree(repository: Repository): string[] {
  const listed = [...listTrackedDeep(repository), ...listUntracked(repository)];
  return listed.filter((file) => fs.existsSync(`${repository.root}/${file}`));
}

/** A path as the user sees it. */
export function fromRoot({ root, project }: Repository, file: string): string {
  return relativePath(project.root, path.join(root, file));
}

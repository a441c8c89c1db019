import fs from "node:fs";
import path from "node:path";
import { UserError } from "../../base/errors.ts";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import { git } from "../../project/git.ts";
import type { Project } from "../../project/project.ts";

/** Git is run at the top of the work tree, and every path in this folder is from there. */
export type Repository = { top: string; project: Project; head: string; incomplete?: string };

/** The repository, or why its history cannot be read. */
export function openRepository(project: Project): Repository | { incomplete: string } {
  const answer = git(project, ["rev-parse", "--show-toplevel", "--is-shallow-repository", "HEAD"]);
  const [top, shallow, head] = answer?.split("\n") ?? [];
  const unchecked = (why: string): { incomplete: string } => ({ incomplete: `Stale lines are not checked: ${why}.` });
  if (!top || !head) return unchecked("that needs git, and a repository with a commit");
  if (!isInside(realPath(top), project.knowledgeDir)) return unchecked("the wiki is outside the repository");
  // In a sparse checkout, code that is only hidden would seem gone; in a partial clone, git would fetch each old file.
  if (git(project, ["config", "--get-regexp", "^(core\\.sparsecheckout|remote\\..*\\.promisor)$", "true"])) {
    return unchecked("this is a sparse checkout or a partial clone. Run the check in a full clone");
  }
  const incomplete = "The check for stale lines is incomplete: this is a shallow clone. Run git fetch --unshallow.";
  return { top: realPath(top), project, head, ...(shallow === "true" && { incomplete }) };
}

/** Throws where git fails, since an empty answer would pass for a healthy wiki. */
export function readGit({ top, project }: Repository, args: string[], input?: string[]): string {
  const lines = input?.map((line) => `${line}\n`).join("");
  const output = git({ root: top, env: project.env }, args, lines);
  if (output !== undefined) return output;
  throw new UserError(`git ${args[0]} failed in ${top}. Check the repository with git fsck.`);
}

export function listCommits(repository: Repository, args: string[]): string[] {
  return readGit(repository, ["rev-list", "--topo-order", ...args])
    .split("\n")
    .filter(Boolean);
}

export function listUntracked(repository: Repository): string[] {
  return readGit(repository, ["ls-files", "-z", "--others", "--exclude-standard"]).split("\0").filter(Boolean);
}

/** The files of the work tree, less ignored ones. */
export function listFiles(repository: Repository): string[] {
  const tracked = readGit(repository, ["ls-files", "-z", "--recurse-submodules"]).split("\0");
  return [...tracked, ...listUntracked(repository)].filter(
    (file) => file && fs.existsSync(`${repository.top}/${file}`),
  );
}

/** A path as the user sees it. */
export function fromRoot({ top, project }: Repository, file: string): string {
  return relativePath(project.root, path.join(top, file));
}

/** The project's folder as a prefix of paths: empty, or ending in a slash. */
export function prefixOf({ top, project }: Repository): string {
  return top === project.root ? "" : `${relativePath(top, project.root)}/`;
}

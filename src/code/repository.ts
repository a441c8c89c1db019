import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import { findCheckout } from "../git/checkout.ts";
import { type GitPlace, runGit } from "../git/run.ts";
import { git } from "../project/author.ts";
import type { Project } from "../project/project.ts";

/** Git is run at the top of the work tree, and every path in this folder is from there. */
export type Repository = { top: string; project: Project; head: string; shallow: boolean; incomplete?: string };
/** Why history cannot be read. `failed` says that there is a repository, and git could not be run on it. */
export type NoRepository = { incomplete: string; failed?: boolean };

const SHALLOW = "The check for stale lines is incomplete: this is a shallow clone. Run git fetch --unshallow.";

const unchecked = (why: string): NoRepository => ({ incomplete: `Stale lines are not checked: ${why}.` });

export function openRepository(project: Project): Repository | NoRepository {
  const { ok, output, said } = runGit(project, ["rev-parse", "--show-toplevel", "--is-shallow-repository"]);
  if (!ok && findCheckout(project.root)) return { ...unchecked(said.replace(/\.$/, "")), failed: true };
  const [top, shallow] = output.toString().split("\n");
  const head = git(project, ["rev-parse", "--verify", "HEAD"])?.trim();
  if (!top || !head) return unchecked("that needs git, and a repository with a commit");
  if (!isInside(realPath(top), project.knowledgeDir)) return unchecked("the wiki is outside the repository");
  // In a sparse checkout, code that is only hidden would seem gone; in a partial clone, git would fetch each old file.
  if (git(project, ["config", "--get-regexp", "^(core\\.sparsecheckout|remote\\..*\\.promisor)$", "true"])) {
    return unchecked("this is a sparse checkout or a partial clone. Run the check in a full clone");
  }
  const repository = { top: realPath(top), project, head };
  return shallow === "true" ? { ...repository, shallow: true, incomplete: SHALLOW } : { ...repository, shallow: false };
}

export function placeOf({ top, project }: Repository): GitPlace {
  return { root: top, env: project.env };
}

/** Throws where git fails, since an empty answer would pass for a healthy wiki. */
export function readGit(repository: Repository, args: string[], input?: string[]): string {
  const { ok, output, said } = runGit(placeOf(repository), args, input);
  if (ok) return output.toString();
  throw new UserError(`git ${args[0]} failed in ${repository.top} (${said}). Check the repository with git fsck.`);
}

export function listCommits(repository: Repository, args: string[]): string[] {
  return readGit(repository, ["rev-list", "--topo-order", ...args])
    .split("\n")
    .filter(Boolean);
}

export function listUntracked(repository: Repository): string[] {
  return readGit(repository, ["ls-files", "-z", "--others", "--exclude-standard"]).split("\0").filter(Boolean);
}

export function listTracked(repository: Repository): string[] {
  return readGit(repository, ["ls-files", "-z", "--recurse-submodules"]).split("\0").filter(Boolean);
}

/** The files of the work tree, less ignored ones. */
export function listFiles(repository: Repository): string[] {
  const listed = [...listTracked(repository), ...listUntracked(repository)];
  return listed.filter((file) => fs.existsSync(`${repository.top}/${file}`));
}

/** A path as the user sees it. */
export function fromRoot({ top, project }: Repository, file: string): string {
  return relativePath(project.root, path.join(top, file));
}

/** The project's folder as a prefix of paths: empty, or ending in a slash. */
export function prefixOf({ top, project }: Repository): string {
  return top === project.root ? "" : `${relativePath(top, project.root)}/`;
}

// The user's branch `cwm/<user>` and the default branch as git has them, and a commit as a version of the wiki.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import type { FileInfo, FileTree } from "../base/file-tree.ts";
import { isInside, relativePath } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { type DefaultBranch, defaultBranch } from "../git/branches.ts";
import { findCheckout } from "../git/checkout.ts";
import {
  type Commit,
  type GitFile,
  listCommitsBetween,
  listDifferences,
  listFiles,
  readObject,
} from "../git/commits.ts";
import type { GitPlace } from "../git/run.ts";
import { configValue } from "../git/settings.ts";
import type { Project, Site } from "../project/project.ts";
import { isShared } from "../wiki/layout.ts";
import { readTeamRecord } from "./record.ts";

export type OwnBranch = {
  top: GitPlace;
  name: string;
  ref: string;
  base: DefaultBranch;
  /** The base, and the commits that it has been at. After a forced push it may no longer have them. */
  bases: string[];
};

const KEPT_BASES = 100;
/** Past this many files read one by one, all in a folder are read at once. */
const SINGLE_READS = 4;
const SYMLINK = "120000";

export function openBranch(site: Site): OwnBranch {
  const top = topOf(site);
  const base = defaultBranch(top);
  if (!base || ![site.knowledgeDir, site.dailyDir].every((dir) => isInside(top.root, dir))) {
    throw new UserError(
      "Team mode needs the wiki and the logs in a git repository that has a commit. Make one, or set CWM_WRITE_TO=tree.",
    );
  }
  const name = `cwm/${userSlug(top)}`;
  const bases = [...new Set([base.commit, ...readTeamRecord(site).bases])].slice(0, KEPT_BASES);
  return { top, name, ref: `refs/heads/${name}`, base, bases };
}

const topOf = ({ root, env }: Site): GitPlace => ({ root: findCheckout(root)?.top ?? root, env });

function userSlug(top: GitPlace): string {
  const plain = (configValue(top, "cwm.user") ?? configValue(top, "user.name") ?? "")
    .toLowerCase()
    .normalize("NFD")
    .replace(/(?<=[a-z])\p{M}+/gu, "")
    .normalize("NFC");
  const slug = plain.match(/[\p{L}\p{N}\p{M}]+/gu)?.join("-");
  if (slug) return slug;
  throw new UserError(
    'Team mode names your branch after you, and git has no name. Run git config user.name "Your Name".',
  );
}

/** The commits up to `tip` that were never the default branch's, and the newest of its commits that they stand on. */
export function listOwn({ top, bases }: OwnBranch, tip: string): { commits: Commit[]; fork: string } {
  const commits = listCommitsBetween(top, bases, tip);
  const ids = new Set(commits.map(({ id }) => id));
  return { commits, fork: commits.flatMap(({ parents }) => parents).findLast((id) => !ids.has(id)) ?? tip };
}

const foldersOf = (site: Site, top: GitPlace): string[] =>
  [site.knowledgeDir, site.dailyDir].map((dir) => relativePath(top.root, dir));

/** What became of the project's pages and logs between two commits. */
export function readChanges(site: Site, from: string, to: string): Change[] {
  const top = topOf(site);
  const differences = listDifferences(top, from, to, foldersOf(site, top)).filter(
    ({ file, before, after }) =>
      isShared(site, path.join(top.root, file)) && ![before?.mode, after?.mode].includes(SYMLINK),
  );
  const all = (): string[] => differences.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const textOf = (side?: GitFile): string | null => (side ? readObject(top, side.id, all).toString() : null);
  return differences.map(({ file, before, after }) => ({
    file: path.join(top.root, file),
    before: textOf(before),
    after: textOf(after),
  }));
}

/** The project with the wiki and logs of a commit, and no other files. */
export function wikiAt(project: Project, commit: string): Project {
  const top = topOf(project);
  const listed = [...listFiles(top, commit, foldersOf(project, top))];
  const files = new Map(listed.map(([file, blob]) => [relativePath(project.root, path.join(top.root, file)), blob]));
  return { ...project, standIn: undefined, files: commitTree(top, files) };
}

function commitTree(top: GitPlace, files: Map<string, GitFile>): FileTree {
  const byFolder = groupBy(withParents([...files.keys()]), (file) => path.posix.dirname(file));
  const pagesBeside = (file: string): string[] =>
    (byFolder.get(path.posix.dirname(file)) ?? []).flatMap(
      (other) => (/\.md$/i.test(other) && files.get(other)?.id) || [],
    );
  const kindOf = (file: string): FileInfo["kind"] => {
    const mode = files.get(file)?.mode;
    if (!mode) return "folder";
    return mode.startsWith("100") ? "file" : "link";
  };
  let reads = 0;
  const read = (file: string): Buffer | undefined => {
    const blob = kindOf(file) === "file" ? files.get(file) : undefined;
    return blob && readObject(top, blob.id, () => (++reads > SINGLE_READS ? pagesBeside(file) : []));
  };
  return {
    name: "commit",
    read,
    list: (folder) =>
      (byFolder.get(folder) ?? []).map((file) => ({ name: path.posix.basename(file), kind: kindOf(file) })),
    info(file) {
      if (!files.has(file) && !byFolder.has(file)) return undefined;
      return {
        kind: kindOf(file),
        version: files.get(file)?.id,
        get size() {
          return read(file)?.length ?? 0;
        },
      };
    },
    resolve: (file) => path.posix.normalize(file),
  };
}

function withParents(files: string[]): Set<string> {
  const all = new Set(files);
  for (const file of all) if (file.includes("/")) all.add(path.posix.dirname(file));
  return all;
}

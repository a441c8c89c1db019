// The user's branch `cwm/<user>` and the default branch as git has them, and a commit as a version of the wiki.

import path from "node:path";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { type FileInfo, type FileTree, withParents } from "../base/file-tree.ts";
import { isInside, relativePath } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { type DefaultBranch, defaultBranch } from "../git/branches.ts";
import { findCheckout } from "../git/checkout.ts";
import {
  type Commit,
  findFilters,
  type GitFile,
  listCommitsBetween,
  listDifferences,
  listFiles,
  readFile,
} from "../git/commits.ts";
import { configValue, listRemotes } from "../git/revisions.ts";
import { type GitPlace, offline } from "../git/run.ts";
import type { Project, Site } from "../project/project.ts";
import { isShared } from "../wiki/layout.ts";
import { readTeamRecord } from "./record.ts";

export type OwnBranch = {
  top: GitPlace;
  name: string;
  ref: string;
  base: DefaultBranch;
  /** Where it is pushed: the base's remote, or a fork of that. `remoteRef` is its copy there, as last fetched. */
  remote?: string;
  remoteRef: string;
  /** The base, and the commits that it has been at. After a forced push it may no longer have them. */
  bases: string[];
};

const KEPT_BASES = 100;
/** Past this many files read one by one, all in a folder are read at once. */
const SINGLE_READS = 2;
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
  const remotes = listRemotes(top);
  const remote = remotes.length > 1 ? choosePushRemote(top, remotes, base) : base.remote;
  return { top, name, ref: `refs/heads/${name}`, base, bases, remote, remoteRef: `refs/remotes/${remote}/${name}` };
}

const topOf = ({ root, env }: Site): GitPlace => offline({ root: findCheckout(root)?.top ?? root, env });

function choosePushRemote(top: GitPlace, remotes: string[], base: DefaultBranch): string | undefined {
  return (
    [configValue(top, "remote.pushDefault"), "origin"].find((name) => name && remotes.includes(name)) ?? base.remote
  );
}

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

export const foldersOf = (site: Site, top: GitPlace): string[] =>
  [site.knowledgeDir, site.dailyDir].map((dir) => relativePath(top.root, dir));

/** What became of the project's pages and logs between two commits. */
export function readChanges(site: Site, from: string, to: string): Change[] {
  const top = topOf(site);
  const differences = listDifferences(top, from, to, foldersOf(site, top)).filter(
    ({ file, before, after }) =>
      isShared(site, path.join(top.root, file)) && ![before?.mode, after?.mode].includes(SYMLINK),
  );
  const all = (): string[] => differences.flatMap(({ before, after }) => [before?.id ?? [], after?.id ?? []].flat());
  const filters = findFilters(
    top,
    differences.map(({ file }) => file),
  );
  const textOf = (file: string, side?: GitFile): string | null =>
    side ? readFile(top, file, side.id, filters.has(file), all).toString() : null;
  return differences.map(({ file, before, after }) => ({
    file: path.join(top.root, file),
    before: textOf(file, before),
    after: textOf(file, after),
  }));
}

/** The project with the wiki, the logs and the shared settings of a commit, and no other files. */
export function wikiAt(project: Project, commit: string): Project {
  const top = topOf(project);
  const settings = relativePath(top.root, project.settings[0].file);
  const listed = [...listFiles(top, commit, [...foldersOf(project, top), settings])];
  const filters = findFilters(
    top,
    listed.map(([file]) => file),
  );
  const files = listed.map(([file, blob]): [string, Committed] => [
    relativePath(project.root, path.join(top.root, file)),
    { ...blob, fromTop: file, filtered: filters.has(file) },
  ]);
  return { ...project, standIn: undefined, files: commitTree(top, new Map(files)) };
}

type Committed = GitFile & { fromTop: string; filtered: boolean };

function commitTree(top: GitPlace, files: Map<string, Committed>): FileTree {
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
    const others = (): string[] => (++reads > SINGLE_READS ? pagesBeside(file) : []);
    return blob && readFile(top, blob.fromTop, blob.id, blob.filtered, others);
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

// A commit's wiki and logs as a file tree.

import path from "node:path";
import { diskTree, type FileInfo, type FileTree } from "../base/file-tree.ts";
import { relativePath } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { type GitFile, isRead, listBlobs, readCached } from "../git/commits.ts";
import type { Project } from "../project/project.ts";
import { isShared, type OwnBranch } from "./branch.ts";

/** Past this many files read one by one, all in a folder are read at once. */
const SINGLE_READS = 4;

/** The wiki and logs of the branch, over the disk's other files: the code, the drafts and the raw logs. */
export function treeAt(project: Project, { top, tip }: Pick<OwnBranch, "top" | "tip">): FileTree {
  const disk = diskTree(project.root);
  const folders = [project.knowledgeDir, project.dailyDir].map((dir) => relativePath(top.root, dir));
  const prefix = top.root === project.root ? "" : `${relativePath(top.root, project.root)}/`;
  const blobs = new Map([...listBlobs(top, tip, folders)].map(([file, blob]) => [file.slice(prefix.length), blob]));
  const isOnBranch = (file: string): boolean => blobs.has(file) || isShared(project, path.join(project.root, file));
  const byFolder = groupBy(withParents([...blobs.keys()]), (file) => path.posix.dirname(file));
  let reads = 0;
  return {
    read(file) {
      const blob = blobs.get(file);
      if (!blob) return isOnBranch(file) ? undefined : disk.read(file);
      const beside = ++reads > SINGLE_READS ? (byFolder.get(path.posix.dirname(file)) ?? []) : [];
      if (!isRead(blob.id))
        readCached(
          top,
          beside.flatMap((other) => (/\.md$/i.test(other) && blobs.get(other)?.id) || []),
        );
      return readCached(top, [blob.id])[0];
    },
    list(folder) {
      const own = (byFolder.get(folder) ?? []).map((file) => ({
        name: path.posix.basename(file),
        kind: kindOf(blobs.get(file)),
      }));
      const isOther = (name: string): boolean =>
        !isOnBranch(`${folder}/${name}`) && !own.some((item) => item.name === name);
      return [...own, ...disk.list(folder).filter(({ name }) => isOther(name))];
    },
    info(file) {
      const blob = blobs.get(file);
      if (blob || byFolder.has(file)) return { kind: kindOf(blob), size: blob?.size ?? 0, version: blob?.id };
      return isOnBranch(file) ? undefined : disk.info(file);
    },
    resolve: (file) => (isOnBranch(file) ? path.posix.normalize(file) : disk.resolve(file)),
  };
}

function kindOf(blob: GitFile | undefined): FileInfo["kind"] {
  if (!blob) return "folder";
  return blob.mode === "120000" ? "link" : "file";
}

function withParents(files: string[]): Set<string> {
  const all = new Set(files);
  for (const file of all) if (file.includes("/")) all.add(path.posix.dirname(file));
  return all;
}

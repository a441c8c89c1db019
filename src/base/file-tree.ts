// The files of a project, as its readers see them: the disk, or the disk under texts that are not written to it.

import fs from "node:fs";
import path from "node:path";
import { ifExists, realPath, relativePath } from "./files.ts";
import { hash } from "./hash.ts";

type Kind = "file" | "folder" | "link";
/**
 * `version` changes whenever the content does, and a folder's when a file comes or goes. It is missing while a file is
 * too fresh for the clock to tell.
 */
export type FileInfo = { kind: Kind; size: number; version?: string };

/** Every path is from the root, with forward slashes. */
export type FileTree = {
  /** Set for a tree that is not the disk, so that what is cached of the two is kept apart. */
  name?: string;
  read: (file: string) => Buffer | undefined;
  list: (folder: string) => { name: string; kind: Kind }[];
  /** Of a symlink itself, not of what it leads to. */
  info: (file: string) => FileInfo | undefined;
  /** The path with every symlink resolved, as far as it exists. */
  resolve: (file: string) => string;
};

const FINE_CLOCK_MS = 20;
/** Some file systems count in whole seconds, and FAT in pairs of them. */
const COARSE_CLOCK_MS = 2000;

function kindOf(item: fs.Dirent | fs.Stats): Kind {
  if (item.isFile()) return "file";
  return item.isDirectory() ? "folder" : "link";
}

function describe(stats: fs.Stats): FileInfo {
  const { size, mtimeMs, ctimeMs } = stats;
  const tick = ctimeMs % 1000 === 0 ? COARSE_CLOCK_MS : FINE_CLOCK_MS;
  const fresh = Math.abs(Date.now() - ctimeMs) < tick;
  return { kind: kindOf(stats), size, version: fresh ? undefined : `${size}-${mtimeMs}-${ctimeMs}` };
}

export function diskTree(root: string): FileTree {
  const absolute = (file: string): string => `${root}/${file}`;
  return {
    read: (file) => ifExists(() => fs.readFileSync(absolute(file))),
    list(folder) {
      const items = ifExists(() => fs.readdirSync(absolute(folder), { withFileTypes: true })) ?? [];
      return items.map((item) => ({ name: item.name, kind: kindOf(item) }));
    },
    info(file) {
      const stats = ifExists(() => fs.lstatSync(absolute(file), { throwIfNoEntry: false }));
      return stats && describe(stats);
    },
    resolve: (file) => relativePath(root, realPath(path.resolve(root, file))),
  };
}

/** `texts` stand in for the files below them, and null hides one. */
export function overlay(below: FileTree, texts: Map<string, string | null>): FileTree {
  if (texts.size === 0) return below;
  const prefixOf = (folder: string): string => (folder === "" ? "" : `${folder}/`);
  const addedIn = (folder: string): { name: string; kind: Kind }[] => {
    const prefix = prefixOf(folder);
    return [...texts].flatMap(([file, text]) => {
      if (text === null || !file.startsWith(prefix)) return [];
      const [name = "", deeper] = file.slice(prefix.length).split("/");
      return { name, kind: deeper === undefined ? "file" : "folder" };
    });
  };
  return {
    name: below.name,
    read(file) {
      const text = texts.get(file);
      if (text === undefined) return below.read(file);
      return text === null ? undefined : Buffer.from(text);
    },
    list(folder) {
      const kept = below.list(folder).filter(({ name }) => texts.get(prefixOf(folder) + name) !== null);
      return [...new Map([...kept, ...addedIn(folder)].map((item) => [item.name, item])).values()];
    },
    info(file) {
      const text = texts.get(file);
      if (text === null) return undefined;
      if (text !== undefined) return { kind: "file", size: Buffer.byteLength(text), version: hash(text) };
      const info = below.info(file);
      const added = info?.kind === "file" ? [] : addedIn(file).map(({ name }) => name);
      if (added.length === 0) return info;
      const version = info && !info.version ? undefined : hash([info?.version, ...added].join());
      return { kind: "folder", size: 0, ...info, version };
    },
    resolve: below.resolve,
  };
}

/** Asks for the tree at each read, so that it need not be made before, and may change. */
export function lazyTree(current: () => FileTree): FileTree {
  return {
    read: (file) => current().read(file),
    list: (folder) => current().list(folder),
    info: (file) => current().info(file),
    resolve: (file) => current().resolve(file),
  };
}

/** The paths, which have forward slashes, and each folder above them. */
export function withParents(files: string[]): Set<string> {
  const all = new Set(files);
  for (const file of all) if (file.includes("/")) all.add(path.posix.dirname(file));
  return all;
}

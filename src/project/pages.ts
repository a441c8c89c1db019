// The wiki and the logs as files. Everything here reads through the project's file tree, and applies no retraction.

import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import path from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import type { Change } from "../base/changes.ts";
import { explain, UserError } from "../base/errors.ts";
import { type FileInfo, type FileTree, overlay } from "../base/file-tree.ts";
import { isInside, relativePath } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import {
  DRAFTS_FOLDER,
  isArticlePath,
  isDated,
  isIndex,
  MAX_PAGE_BYTES,
  type Page,
  pageKey,
  type Skipped,
  type Wiki,
} from "../wiki/layout.ts";

export type WikiFiles = Wiki & { files: FileTree };
export type ReadPages = { pages: Page[]; skipped: Skipped[] };

/** An absolute path as the file tree names it. */
export function treePath({ root }: Wiki, file: string): string {
  const below = file.startsWith(root) && file[root.length] === path.sep;
  // This is done for each page, and `path.relative` is slow.
  return below ? file.slice(root.length + 1).replaceAll(path.sep, "/") : relativePath(root, file);
}

/** The wiki as it would be after the changes. */
export function withChanges<T extends WikiFiles>(wiki: T, changes: Change[]): T {
  const texts = new Map(changes.map(({ file, after }) => [treePath(wiki, file), after]));
  return { ...wiki, files: overlay(wiki.files, texts) };
}

export const listArticles = (wiki: WikiFiles): string[] => walkWiki(wiki).paths;

export const listArticleFiles = (wiki: WikiFiles): string[] =>
  listArticles(wiki).map((name) => path.join(wiki.knowledgeDir, name));

/** Sorted article paths. A symlink counts only when it leads to a file inside the wiki, and `links` are the others. */
export function walkWiki(wiki: WikiFiles): { paths: string[]; links: Skipped[] } {
  const links: Skipped[] = [];
  const top = treePath(wiki, wiki.knowledgeDir);
  const walk = (prefix: string): string[] => {
    // In most folders every plain Markdown file is an article, and a hook has no time to test each.
    const plain = prefix !== "" && wiki.dailyDir !== wiki.knowledgeDir;
    const isArticle = (name: string, kind: FileInfo["kind"]): boolean => {
      if (kind === "file" && plain && name.endsWith(".md") && name[0] !== ".") return true;
      return isArticlePath(wiki, prefix + name) && (kind === "file" || leadsToPage(wiki, prefix + name));
    };
    return wiki.files.list(path.posix.join(top, prefix.slice(0, -1))).flatMap(({ name, kind }) => {
      const relative = prefix + name;
      if (kind === "folder") return isArticlePath(wiki, `${relative}/any.md`) ? walk(`${relative}/`) : [];
      if (isArticle(name, kind)) return relative;
      if (kind === "link") links.push(...asUnreadLink(wiki, relative));
      return [];
    });
  };
  return { paths: walk("").sort(), links };
}

/** None where it stands for no article, such as an image or the logs. */
function asUnreadLink(wiki: WikiFiles, relative: string): Skipped[] {
  const file = path.join(wiki.knowledgeDir, relative);
  const real = wiki.files.resolve(treePath(wiki, file));
  const isOwn = [wiki.knowledgeDir, wiki.dailyDir].some((dir) => isInside(dir, path.resolve(wiki.root, real)));
  const holdsPages = (): boolean =>
    !isOwn && wiki.files.info(real)?.kind === "folder" && isArticlePath(wiki, `${relative}/any.md`);
  const reason = "it is a symlink to no file of the wiki. Copy it here, or name its folder in CWM_EXTRA_WIKIS";
  return isArticlePath(wiki, relative) || holdsPages() ? [{ file, reason }] : [];
}

function leadsToPage(wiki: WikiFiles, relative: string): boolean {
  const real = wiki.files.resolve(treePath(wiki, path.join(wiki.knowledgeDir, relative)));
  return isInside(wiki.knowledgeDir, path.resolve(wiki.root, real)) && wiki.files.info(real)?.kind === "file";
}

/** Every plain file in a folder, and if `deep` in those below it, hidden ones and `node_modules` aside. */
export function listFilesBelow(wiki: WikiFiles, dir: string, deep = true): string[] {
  return wiki.files.list(treePath(wiki, dir)).flatMap(({ name, kind }) => {
    if (name.startsWith(".") || name === "node_modules" || kind === "link" || (kind === "folder" && !deep)) return [];
    return kind === "folder" ? listFilesBelow(wiki, dir + path.sep + name) : dir + path.sep + name;
  });
}

const isRaw = (name: string): boolean => name.toLowerCase().endsWith(".raw.md");

/** The files of the logs, oldest first. `archived` adds those that someone has moved into a subfolder. */
export function listLogs(wiki: WikiFiles, which: "current" | "archived" | "raw" = "current"): string[] {
  const files = listFilesBelow(wiki, wiki.dailyDir, which === "archived");
  const isWanted = (name: string): boolean => isDated(name) && isRaw(name) === (which === "raw");
  return files.filter((file) => isWanted(file.slice(file.lastIndexOf(path.sep) + 1))).sort();
}

function decode(bytes: Buffer): Pick<Page, "text" | "exact"> | undefined {
  if (isUtf8(bytes)) {
    const exact = bytes.toString();
    return exact.includes("\0") ? { text: toLf(exact) } : { text: toLf(exact), exact };
  }
  const isUtf16 = bytes.length >= 2 && [0xfffe, 0xfeff].includes(bytes.readUInt16BE(0));
  return isUtf16 ? { text: toLf(legacyHookDecode(bytes)) } : undefined;
}

/** The page at `relative` below `dir`, or the reason why it is not read. */
export function readPage(wiki: WikiFiles, dir: string, relative: string, maxBytes = MAX_PAGE_BYTES): Page | Skipped {
  const file = path.join(dir, relative);
  try {
    const name = treePath(wiki, file);
    const own = wiki.files.info(name);
    const info = own?.kind === "link" ? wiki.files.info(wiki.files.resolve(name)) : own;
    if (info && info.size > maxBytes) return { file, reason: `it is over ${maxBytes} bytes. Split it`, tooLarge: true };
    const bytes = wiki.files.read(name);
    const decoded = bytes && decode(bytes);
    if (decoded) return { path: relative, file, ...decoded };
    return { file, reason: bytes ? "it is not UTF-8. Save it as UTF-8" : "it does not exist any more" };
  } catch (error) {
    return { file, reason: explain(error) };
  }
}

export function readPages(wiki: WikiFiles, dir: string, paths: string[], maxBytes?: number): ReadPages {
  const read = paths.map((relative) => readPage(wiki, dir, relative, maxBytes));
  return { pages: read.filter((page) => "text" in page), skipped: read.filter((page) => "reason" in page) };
}

export function readArticles(wiki: WikiFiles): ReadPages {
  return readPages(wiki, wiki.knowledgeDir, listArticles(wiki));
}

export function readLogs(wiki: WikiFiles, logs = listLogs(wiki), maxBytes?: number): ReadPages {
  const names = logs.map((file) => file.slice(wiki.dailyDir.length + 1));
  return readPages(wiki, wiki.dailyDir, names, maxBytes);
}

/** The index, in whatever letter case it was saved. */
export function readIndex(wiki: WikiFiles): Page | Skipped | undefined {
  const names = wiki.files.list(treePath(wiki, wiki.knowledgeDir)).map(({ name }) => name);
  const name = names.sort().findLast((each) => isIndex({ path: each }));
  if (!name) return undefined;
  if (leadsToPage(wiki, name)) return readPage(wiki, wiki.knowledgeDir, name);
  return { file: path.join(wiki.knowledgeDir, name), reason: "it leads out of the wiki. Make it a plain file" };
}

/** The articles, then the index. */
export function readWikiPages(wiki: WikiFiles): ReadPages {
  const { paths, links } = walkWiki(wiki);
  const { pages, skipped } = readPages(wiki, wiki.knowledgeDir, paths);
  const index = readIndex(wiki);
  if (index && "text" in index) pages.push(index);
  else if (index) skipped.push(index);
  return { pages, skipped: [...skipped, ...links] };
}

/** A file's text for rewriting, of any size; null where it does not exist. */
export function readForEdit(wiki: WikiFiles, file: string): string | null {
  const name = treePath(wiki, file);
  // A cloned repository may have made it one.
  if (wiki.files.info(name)?.kind === "link") {
    throw new UserError(`${file} is a symlink, and cwm does not write through one. Make it a plain file.`);
  }
  const bytes = wiki.files.read(name);
  return bytes ? exactOf({ file, ...decode(bytes) }) : null;
}

export function exactOf({ file, exact }: Pick<Page, "file" | "exact">): string {
  if (exact !== undefined) return exact;
  throw new UserError(`${file} is not UTF-8, so it cannot be rewritten byte for byte. Save it as UTF-8.`);
}

/** The change that `edit` makes to a file of the wiki or the logs. */
export function editFile(wiki: WikiFiles, file: string, edit: (before: string | null) => string | null): Change {
  const before = readForEdit(wiki, file);
  return { file, before, after: edit(before) };
}

/** The file that describes the drafts. */
export function manifestPath(wiki: Wiki): string {
  return path.join(wiki.knowledgeDir, DRAFTS_FOLDER, "manifest.json");
}

export function hasDrafts(wiki: Wiki): boolean {
  return fs.existsSync(manifestPath(wiki));
}

// The names that a model or a manifest may give an article.

/** Agents load files of these names as instructions. */
const INSTRUCTIONS = /(?:^|\/)(?:claude(?:\.local)?|agents|gemini)\.md$/i;
const LEAVES_THE_WIKI = /^[/~]|[\\:\n\t]|(?:^|\/)\.\.(?:\/|$)/;
const MAX_NAME_BYTES = 200;

/** The real path, below the wiki folder, of the article that a model or a manifest names; undefined for any other. */
export function toArticlePath(wiki: WikiFiles, given: string): string | undefined {
  if (LEAVES_THE_WIKI.test(given) || given.split("/").some((name) => Buffer.byteLength(name) > MAX_NAME_BYTES)) {
    return undefined;
  }
  const fromRoot = path.join(wiki.root, given);
  const file = isInside(wiki.knowledgeDir, fromRoot) ? fromRoot : path.join(wiki.knowledgeDir, given);
  const resolved = asListed(wiki.files, wiki.files.resolve(treePath(wiki, file)));
  const real = path.resolve(wiki.root, resolved);
  const relative = relativePath(wiki.knowledgeDir, real);
  const allowed = isInside(wiki.knowledgeDir, real) && isArticlePath(wiki, relative) && !INSTRUCTIONS.test(relative);
  return allowed && isFreeOr("file", wiki.files, resolved) ? relative : undefined;
}

/** The path as its folders list it, as far as it exists. On a disk that ignores case, a file has other names too. */
export function asListed(files: FileTree, name: string): string {
  const [parent, own] = [path.posix.dirname(name), path.posix.basename(name)];
  const folder = parent === "." || parent === name ? "" : asListed(files, parent);
  const names = files.info(name) ? files.list(folder).map((item) => item.name) : [];
  const listed = names.includes(own) ? own : names.find((each) => pageKey(each) === pageKey(own));
  return path.posix.join(folder, listed ?? own);
}

/** This refuses a dangling symlink, which has no real path, and a name below a file. */
function isFreeOr(kind: "file" | "folder", files: FileTree, name: string): boolean {
  const info = files.info(name);
  if (info) return info.kind === kind;
  const parent = path.posix.dirname(name);
  return parent === "." || isFreeOr("folder", files, parent);
}

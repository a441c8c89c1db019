import path from "node:path";
import type { FileTree } from "../base/file-tree.ts";
import { isInside, relativePath } from "../base/files.ts";
import { isArticlePath, pageKey } from "../wiki/layout.ts";
import { treePath, type WikiFiles } from "./pages.ts";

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

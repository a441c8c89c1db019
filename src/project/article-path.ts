import path from "node:path";
import type { FileTree } from "../base/file-tree.ts";
import { isInside, relativePath } from "../base/files.ts";
import { isArticlePath } from "../wiki/layout.ts";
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
  const resolved = wiki.files.resolve(treePath(wiki, file));
  const real = path.resolve(wiki.root, resolved);
  const relative = relativePath(wiki.knowledgeDir, real);
  const allowed = isInside(wiki.knowledgeDir, real) && isArticlePath(wiki, relative) && !INSTRUCTIONS.test(relative);
  return allowed && isFreeOr("file", wiki.files, resolved) ? relative : undefined;
}

/** This refuses a dangling symlink, which has no real path, and a name below a file. */
function isFreeOr(kind: "file" | "folder", files: FileTree, name: string): boolean {
  const info = files.info(name);
  if (info) return info.kind === kind;
  const parent = path.posix.dirname(name);
  return parent === "." || isFreeOr("folder", files, parent);
}

import fs from "node:fs";
import path from "node:path";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import type { Wiki } from "../../wiki/layout.ts";
import { isArticlePath } from "../../wiki/layout.ts";

/** Agents load files of these names as instructions. */
const INSTRUCTIONS = /(?:^|\/)(?:claude(?:\.local)?|agents)\.md$/i;

/** The real path, below the wiki folder, of the article that a model or a manifest names; undefined for any other. */
export function toArticlePath(wiki: Wiki, given: string): string | undefined {
  if (
    /^[/~]|[\\:\n\t]|(?:^|\/)\.\.(?:\/|$)/.test(given) ||
    given.split("/").some((name) => Buffer.byteLength(name) > 200)
  ) {
    return undefined;
  }
  const fromRoot = path.join(wiki.root, given);
  const file = isInside(wiki.knowledgeDir, fromRoot) ? fromRoot : path.join(wiki.knowledgeDir, given);
  const real = realPath(file);
  const relative = relativePath(wiki.knowledgeDir, real);
  const allowed = isInside(wiki.knowledgeDir, real) && isArticlePath(wiki, relative) && !INSTRUCTIONS.test(relative);
  return allowed && isPlain(real) ? relative : undefined;
}

/** A file, or a name that is free below a folder. This refuses a dangling symlink, which has no real path. */
function isPlain(file: string, asFolder = false): boolean {
  const parent = path.dirname(file);
  if (!fs.existsSync(parent) || !fs.statSync(parent).isDirectory()) return isPlain(parent, true);
  const stats = fs.lstatSync(file, { throwIfNoEntry: false });
  return !stats || (asFolder ? stats.isDirectory() : stats.isFile());
}

// What the two names given to `cwm mv` stand for.

import path from "node:path";
import { resolveToolPath } from "../../agents/tool-path.ts";
import { UserError } from "../../base/errors.ts";
import { isInside, realPath, relativePath } from "../../base/files.ts";
import { listArticles, toArticlePath, treePath, type WikiFiles } from "../../project/pages.ts";
import { displayPath, findPage, pageKey, whyNotPortable } from "../../wiki/layout.ts";
import { nameKey } from "../../wiki/links.ts";

/** `from` and `to` are absolute. With a `heading`, only that section moves. */
export type Move = { from: string; heading?: string; to: string; merge: boolean };
/** As the user typed them, in the folder `cwd`. */
type Given = { from: string; to: string; merge: boolean; cwd: string };

/** A link could not hold these. */
const UNLINKABLE = /[[\]#^|]|(?:^|\/)\s|\s(?:\/|\.md$)/iu;

export function readMove(wiki: WikiFiles, given: Given): Move {
  const { merge, cwd } = given;
  const { from, heading } = findSource(wiki, given);
  const to = merge ? findArticle(wiki, given.to, cwd) : chooseFile(wiki, given, from);
  if (!to) throw new UserError(`There is no article ${given.to} to merge into. To rename, leave --merge out.`);
  if (to === from) throw new UserError(`Both names stand for ${displayPath(wiki, from)}. Give two articles.`);
  return { from, heading, to, merge };
}

/** A file's name may hold a `#` too. */
function findSource(wiki: WikiFiles, { from: name, cwd }: Given): Pick<Move, "from" | "heading"> {
  const ends = [name.length, ...[...name.matchAll(/#/g)].map(({ index }) => index)];
  for (const end of ends) {
    const from = findArticle(wiki, name.slice(0, end), cwd);
    if (from) return { from, heading: name.slice(end + 1) || undefined };
  }
  throw new UserError(
    `There is no article ${name} in ${wiki.knowledgeDir}. Give its path from there. The index and logs do not move.`,
  );
}

/** By its path from the current folder, the wiki folder or the root, or by a name that it alone has. */
export function findArticle(wiki: WikiFiles, name: string, cwd: string): string | undefined {
  const pages = listArticles(wiki).map((relative) => ({ path: relative }));
  const places = [cwd, wiki.knowledgeDir, wiki.root].map((dir) => placeOf(wiki, dir, name.replace(/\.md$/i, "")));
  const [atPath] = places.flatMap((place) => findPage(pages, `${relativePath(wiki.knowledgeDir, place)}.md`) ?? []);
  if (atPath) return path.join(wiki.knowledgeDir, atPath.path);
  // Whoever types README.md at the root does not mean the one in a folder of the wiki.
  if (places.some((place) => wiki.files.info(treePath(wiki, `${place}.md`)))) return undefined;
  const named = pages.filter((page) => nameKey(page.path) === pageKey(name));
  if (named.length > 1) {
    throw new UserError(`${name} could be ${named.map((page) => page.path).join(" or ")}. Give the whole path.`);
  }
  return named[0] && path.join(wiki.knowledgeDir, named[0].path);
}

/** The way into the wiki may lead through a symlink, as /var does on a Mac. Within it, a name stays as it was typed. */
function placeOf(wiki: WikiFiles, dir: string, name: string): string {
  const enter = (place: string): string => {
    const parent = path.dirname(place);
    if (isInside(wiki.knowledgeDir, place) || parent === place) return place;
    const above = enter(parent);
    const joined = path.join(above, path.basename(place));
    return isInside(wiki.knowledgeDir, above) ? joined : realPath(joined);
  };
  return enter(resolveToolPath(dir, name));
}

/** The new article's file. A folder stands for the old name in it. */
function chooseFile(wiki: WikiFiles, given: Given, from: string): string {
  const place = placeOf(wiki, baseOf(wiki, given, from), given.to);
  const isFolder = /[/\\]$/.test(given.to) || wiki.files.info(treePath(wiki, place))?.kind === "folder";
  const named = isFolder ? path.join(place, path.basename(from)) : place;
  const file = /\.[a-z]+$/i.test(named) ? named : `${named}.md`;
  const isInWiki = isInside(wiki.knowledgeDir, file);
  const reason = isInWiki && whyNotPortable(relativePath(wiki.knowledgeDir, file));
  if (reason) throw new UserError(`${displayPath(wiki, file)} cannot be an article: ${reason}. Choose another name.`);
  const relative = isInWiki && toArticlePath(wiki, fromRootOrWiki(wiki, file));
  if (!given.to || !relative || UNLINKABLE.test(relative)) {
    throw new UserError(
      `${displayPath(wiki, file)} cannot be an article. Give a path in ${wiki.knowledgeDir} that ends in .md, is not ` +
        `hidden, a log, the index or an agent's instructions, and has none of [ ] # ^ | in it.`,
    );
  }
  const to = path.join(wiki.knowledgeDir, relative);
  // On a disk that ignores letter case, the new spelling has led to the old one.
  return to === from && pageKey(file) === pageKey(from) ? path.join(path.dirname(from), path.basename(file)) : to;
}

const fromRootOrWiki = (wiki: WikiFiles, file: string): string =>
  relativePath(isInside(wiki.root, file) ? wiki.root : wiki.knowledgeDir, file);

/** The folder from which the new name is read. */
function baseOf(wiki: WikiFiles, { from: oldName, to: name, cwd }: Given, from: string): string {
  const [first = ""] = name.split(/[/\\]/);
  const has = (dir: string): boolean => wiki.files.info(treePath(wiki, path.join(dir, first))) !== undefined;
  if (first === name && !has(wiki.knowledgeDir) && !/^[^#]*[/\\]/.test(oldName)) return path.dirname(from);
  if (first === "." || first === "..") return cwd;
  const here = isInside(wiki.knowledgeDir, cwd) ? cwd : wiki.knowledgeDir;
  return [here, wiki.knowledgeDir, ...(first === name ? [] : [cwd, wiki.root])].find(has) ?? here;
}

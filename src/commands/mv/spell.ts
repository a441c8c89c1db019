// How a link to a file is written, in the manner of the link that it replaces.

import path from "node:path";
import { isInside, relativePath } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { resolverFor } from "../../project/graph.ts";
import { listArticles, type WikiFiles } from "../../project/pages.ts";
import type { Article } from "../../wiki/article.ts";
import { pageKey, type Wiki } from "../../wiki/layout.ts";
import { nameKey, type Resolver } from "../../wiki/links.ts";
import type { Link, Stretch } from "../../wiki/markdown.ts";
import { encodeHref } from "../../wiki/sources.ts";

/** A wiki at one moment. `countNamed` says how many articles a bare name could mean. */
export type Names = { wiki: Wiki; resolve: Resolver; countNamed: (name: string) => number };
/** `text` is to stand where `old` does. */
export type Replacement = Stretch & { old: string; text: string };

export function readNames(wiki: WikiFiles): Names {
  const files = listArticles(wiki).map((relative) => path.join(wiki.knowledgeDir, relative));
  const byName = groupBy(files, nameKey);
  return { wiki, resolve: resolverFor(wiki, files), countNamed: (name) => byName.get(nameKey(name))?.length ?? 0 };
}

export const isBare = ({ kind, target }: Link): boolean => kind === "wiki" && !target.includes("/");

/** Whether a link is read from its own folder alone. */
export function isRelative({ kind, target }: Link): boolean {
  return kind === "wiki" ? /^\.\.?\//.test(target) : !target.startsWith("/");
}

/** The path from one file to another. It keeps a `./` at the start of `like`, and a slash at its end. */
export function relativeLike(like: string, fromFile: string, toFile: string): string {
  const relative = relativePath(path.dirname(fromFile), toFile) || ".";
  const lead = like.startsWith("./") && !relative.startsWith(".") ? "./" : "";
  return lead + relative + (like.endsWith("/") && path.extname(toFile) === "" ? "/" : "");
}

/** A target that leads from `home` to `file`, and is as like the link's own as it can be. */
export function spell(names: Names, link: Link, home: string, file: string): string {
  const { kind, target } = link;
  const paths = pathsLike(names, link, home, file);
  const targets = /\.md$/i.test(target) ? paths : [...paths.map((each) => each.replace(/\.md$/i, "")), ...paths];
  return targets.find((each) => names.resolve(home, { kind, target: each }) === file) ?? relativeLike("./", home, file);
}

function pathsLike({ wiki, countNamed }: Names, link: Link, home: string, file: string): string[] {
  const relative = relativeLike(link.target, home, file);
  if (isRelative(link)) return [relative];
  const fromRoot = relativePath(wiki.root, file);
  const wikiFolder = pageKey(`${relativePath(wiki.root, wiki.knowledgeDir)}/`);
  const beganAtRoot = pageKey(link.target).replace(/^\//, "").startsWith(wikiFolder);
  const whole = beganAtRoot || !isInside(wiki.knowledgeDir, file) ? fromRoot : relativePath(wiki.knowledgeDir, file);
  if (link.target.startsWith("/")) return [`/${whole}`, relative];
  return [...(isBare(link) && countNamed(file) < 2 ? [path.basename(file)] : []), whole, relative];
}

/** What gives a link another target or anchor. The part that does not change keeps its spelling. */
export function respell(article: Article, link: Link, to: Pick<Link, "target" | "anchor">): Replacement | undefined {
  const { range, kind } = link;
  if (!range) return undefined;
  const old = article.lines[range.line]?.slice(range.from, range.to) ?? "";
  const parts = kind === "wiki" ? /^()([^#]*?)( *)(#.*)?()$/ : /^(<?)([^?#]*?)(\?[^#]*?)?(#.*?)?(>?)$/;
  const [, open = "", target = "", query = "", anchor = "", close = ""] = parts.exec(old) ?? [];
  const encode = (text: string): string => (kind === "wiki" ? text : encodeHref(text));
  const newTarget = to.target === link.target ? target : encode(to.target);
  const newAnchor = to.anchor === link.anchor ? anchor : `#${encode(to.anchor)}`;
  return { ...range, old, text: open + newTarget + query + newAnchor + close };
}

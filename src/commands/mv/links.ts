// Finding, spelling and rewriting the links that a move must keep true, those in frontmatter and in HTML too.

import path from "node:path";
import { isInside, relativePath } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { overlaps } from "../../base/text.ts";
import { resolverFor } from "../../project/graph.ts";
import { listArticleFiles, type WikiFiles } from "../../project/pages.ts";
import { type Article, everyBlock, parseArticle } from "../../wiki/article.ts";
import { replaceStretches } from "../../wiki/article-edit.ts";
import { guardsOf, literalPathOf } from "../../wiki/guards.ts";
import { pageKey, type Wiki } from "../../wiki/layout.ts";
import { headingsOf, isExternal, lineOfAnchor, nameKey, type Resolver } from "../../wiki/links.ts";
import { type Link, linkTo, type Stretch } from "../../wiki/markdown.ts";
import { encodeHref } from "../../wiki/sources.ts";
import { listFields } from "./frontmatter.ts";
import type { ArticleFile, Rewritten } from "./rewrite.ts";

const WIKILINK = /(?<=\[\[)[^[\]|]+(?=\||\]\])/;
/** A value or a list item, without its quotes. */
const VALUE = /[^\s"',:[\]|-][^"',:[\]|]*(?<!\s)/;
const WIKILINK_OR_VALUE = new RegExp(`${WIKILINK.source}|${VALUE.source}`, "g");
const LOOKS_LIKE_PATH = /\/|\.md$/i;
const ATTRIBUTE = /(?<=\s(?:href|src)=["'])[^"']+/gi;
const NAMING_FIELDS = ["title", "summary", "description", "aliases", "tags", "triggers"];

export function findLinks(article: Article): Link[] {
  const definitions = article.definitions.filter(({ line }) => !isFootnote(article.lines[line - 1] ?? ""));
  const links = [...article.links, ...definitions, ...linksInFields(article), ...linksInHtml(article)];
  return links.filter((link) => !isExternal(link)).map(withoutQuery);
}

export const isFootnote = (line: string): boolean => /^\s*\[\^[^\]]+\]:/.test(line);

/** As in `chart.png?raw=true`. */
function withoutQuery(link: Link): Link {
  const { kind, url, line, range } = link;
  return url?.includes("?") ? { ...linkTo(kind, url.replace(/\?[^#]*/, ""), line), range } : link;
}

type Match = { url: string; line: number; range: Stretch };

function matchesIn(text: string, index: number, pattern: RegExp): Match[] {
  return [...text.matchAll(pattern)].map(({ 0: url, index: from }) => ({
    url,
    line: index + 1,
    range: { line: index, from, to: from + url.length },
  }));
}

/** A path in a field is read as a wikilink is: from the article, the wiki folder or the root. */
function linksInFields(article: Article): Link[] {
  return listFields(article).flatMap(({ key, start, end }) => {
    const isLink = ({ url, range }: Match): boolean =>
      article.lines[range.line]?.endsWith("[[", range.from) ||
      (LOOKS_LIKE_PATH.test(url) && !NAMING_FIELDS.includes(key));
    const lines = article.lines.slice(start, end);
    const found = lines.flatMap((text, offset) => matchesIn(text, start + offset, WIKILINK_OR_VALUE));
    return found.filter(isLink).map(({ url, line, range }): Link => {
      const [target = "", anchor = ""] = url.split("#");
      return { kind: "wiki", target: target.trim(), anchor, line, range };
    });
  });
}

function linksInHtml(article: Article): Link[] {
  const blocks = everyBlock(article).filter(
    ({ kind, text }) => kind !== "code" && kind !== "table" && /<\w/.test(text),
  );
  return blocks.flatMap(({ text, start, spans }) => {
    const found = text.split("\n").flatMap((line, offset) => matchesIn(line, start + offset, ATTRIBUTE));
    return found
      .filter(({ url }) => !spans.some((span) => span.text.includes(url) && span.text.includes("=")))
      .map(({ url, line, range }) => ({ ...linkTo("markdown", url, line), range }));
  });
}

// How a link to a file is written, in the manner of the link that it replaces.

/** A wiki at one moment. `countNamed` says how many articles a bare name could mean. */
export type Names = { wiki: Wiki; resolve: Resolver; countNamed: (name: string) => number };
/** `text` is to stand where `old` does. */
export type Respelling = Stretch & { old: string; text: string };

export function readNames(wiki: WikiFiles): Names {
  const files = listArticleFiles(wiki);
  const byName = groupBy(files, nameKey);
  return { wiki, resolve: resolverFor(wiki, files), countNamed: (name) => byName.get(nameKey(name))?.length ?? 0 };
}

export const isBare = ({ kind, target }: Link): boolean => kind === "wiki" && !target.includes("/");

/** Whether a link is read from its own folder alone. */
function isFromOwnFolder({ kind, target }: Link): boolean {
  return kind === "wiki" ? /^\.\.?\//.test(target) : !target.startsWith("/");
}

/** The path from one file to another. It keeps a `./` at the start of `like`, and a slash at its end. */
function relativeLike(like: string, fromFile: string, toFile: string): string {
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
  if (isFromOwnFolder(link)) return [relative];
  const fromRoot = relativePath(wiki.root, file);
  const wikiFolder = pageKey(`${relativePath(wiki.root, wiki.knowledgeDir)}/`);
  const beganAtRoot = pageKey(link.target).replace(/^\//, "").startsWith(wikiFolder);
  const whole = beganAtRoot || !isInside(wiki.knowledgeDir, file) ? fromRoot : relativePath(wiki.knowledgeDir, file);
  if (link.target.startsWith("/")) return [`/${whole}`, relative];
  return [...(isBare(link) && countNamed(file) < 2 ? [path.basename(file)] : []), whole, relative];
}

/** What gives a link another target or anchor. The part that does not change keeps its spelling. */
export function respell(article: Article, link: Link, to: Pick<Link, "target" | "anchor">): Respelling | undefined {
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

// Each link is asked where it led before the move. It is rewritten only if it would no longer lead there.

/** `old` articles became the `rewritten` ones. A link to an old one that is gone leads to `heir`. */
export type Relocation = { before: Names; after: Names; old: ArticleFile[]; rewritten: Rewritten[]; heir: string };
/** `curated` are the changed links in curated blocks, and `stuck` those that are written in a way that defeats it. */
export type Relinked = { exact: string; changed: number; curated: Link[]; stuck: Link[] };
type Destination = { file: string; anchor: string };

export function relink(move: Relocation, { file, article, origins }: Rewritten): Relinked {
  const outdated = findLinks(article).flatMap((link) => {
    const origin = origins[link.line - 1];
    const to = origin && follow(move, link, origin.file, file);
    return to && (to.target !== link.target || to.anchor !== link.anchor) ? { link, to } : [];
  });
  const replacements = outdated.flatMap(({ link, to }) => respell(article, link, to) ?? []);
  const exact = replacements.length > 0 ? replaceStretches(article, replacements) : article.exact;
  const links = outdated.map(({ link }) => link);
  const isCurated = ({ line }: Link): boolean => overlaps(article.curated.ranges, { start: line - 1, end: line });
  return { exact, changed: replacements.length, curated: links.filter(isCurated), stuck: findStuck(links, exact) };
}

/** A link with no range follows its definition, unless its target stands on a line of its own. */
function findStuck(outdated: Link[], exact: string): Link[] {
  const unplaced = outdated.filter(({ range }) => !range);
  const now = unplaced.length > 0 ? parseArticle(exact).links : [];
  return unplaced.filter(({ line, url }) => now.some((link) => !link.range && link.line === line && link.url === url));
}

/** What a link that stood in `was` must say in `home`. */
function follow(move: Relocation, link: Link, was: string, home: string): Pick<Link, "target" | "anchor"> {
  const { kind, target } = link;
  const moved = isFromOwnFolder(link) && path.dirname(was) !== path.dirname(home);
  const rebased = moved && target ? relativeLike(target, home, path.join(path.dirname(was), target)) : target;
  const old = move.before.resolve(was, link);
  // A link that leads nowhere goes on naming the same place: the file may be on another branch.
  if (!old) return { target: rebased, anchor: link.anchor };

  const { file, anchor } = destinationOf(move, old, link.anchor);
  if (target === "" && (file === home || anchor === "")) return { target, anchor };
  const madeAmbiguous = isBare(link) && move.after.countNamed(target) > Math.max(1, move.before.countNamed(target));
  const holds = file === old && !madeAmbiguous && move.after.resolve(home, { kind, target: rebased }) === file;
  const like = target === "" && kind !== "wiki" ? { ...link, target: path.basename(old) } : link;
  return { target: holds ? rebased : spell(move.after, like, home, file), anchor };
}

function destinationOf({ old, rewritten, heir }: Relocation, file: string, anchor: string): Destination {
  const text = old.find((each) => each.file === file);
  if (!text) return { file, anchor };
  const named = lineOfAnchor(text.article, anchor);
  for (const { file: now, article, origins } of rewritten) {
    const index = origins.findIndex((origin) => origin?.file === file && origin.index === named);
    if (index < 0) continue;
    if (lineOfAnchor(article, anchor) === index) return { file: now, anchor };
    return { file: now, anchor: headingsOf(article).find(({ line }) => line === index)?.anchor ?? anchor };
  }
  return { file: rewritten.some((each) => each.file === file) ? file : heir, anchor };
}

// A guard follows the file or folder that it names, when `mv` moves an article or git has seen a rename.

export function listEditPatterns({ blocks }: Article) {
  return blocks.flatMap((block) => {
    const guards = block.kind === "paragraph" ? guardsOf(block.words).filter(({ action }) => action === "edit") : [];
    return guards.flatMap(({ patterns }) => patterns.map((pattern) => ({ pattern, block })));
  });
}

/** `movedTo` takes and gives a path from the root. A pattern keeps its wildcards, and stays tied to the root if it was. */
export function followGuards(article: Article, movedTo: (path: string) => string | undefined): Respelling[] {
  return listEditPatterns(article).flatMap(({ pattern, block }) => {
    const old = literalPathOf(pattern);
    const now = old && movedTo(old);
    const line = article.lines.findLastIndex((text, at) => at < block.end && text.includes(`\`${pattern}\``));
    if (!now || line < block.start) return [];
    const losesRoot = pattern.replace(/^!/, "").startsWith(old) && old.includes("/") && !now.includes("/");
    const text = pattern.replace(old, () => (losesRoot ? `/${now}` : now));
    const from = (article.lines[line]?.lastIndexOf(`\`${pattern}\``) ?? 0) + 1;
    return { line, from, to: from + pattern.length, old: pattern, text };
  });
}

// Where links lead: to which file, and to which place in it.

import path from "node:path";
import { isInside } from "../base/files.ts";
import { groupBy } from "../base/lists.ts";
import { lettersOf } from "../base/text.ts";
import type { Article } from "./article.ts";
import { pageKey, type Wiki } from "./layout.ts";
import type { Link } from "./markdown.ts";
import { encodeHref } from "./sources.ts";

/** The file that a link leads to, or undefined where there is none. */
export type Resolver = (fromFile: string, link: Pick<Link, "kind" | "target">) => string | undefined;

export function isExternal(link: Link): boolean {
  return link.kind !== "wiki" && /^([a-z][a-z0-9+.-]*:|\/\/)/i.test(link.target);
}

const FRONT_PAGES = ["index", "readme"];
const ATTACHMENT = /\.(?!md$)[a-z\d]+$/i;

/** What a bare wikilink to a file says, in any spelling. */
export const nameKey = (file: string): string => path.posix.basename(pageKey(file));

/**
 * Resolves links among `pages` (with the logs), forgiving letter case, accents saved decomposed and a missing `.md`.
 * A wikilink may name a page or an attachment by any tail of its path. The path as typed wins over one in another
 * letter case, and a folder stands for its front page. `listFiles` is called only for a link to an attachment.
 */
export function createResolver(
  wiki: Wiki,
  pages: string[],
  exists: (file: string) => boolean,
  listFiles: () => string[] = () => [],
): Resolver {
  const byPath = groupBy(pages, pageKey);
  const byName = groupBy(pages, nameKey);
  let attachments: Map<string, string[]> | undefined;
  const pagesAt = (file: string): string[] => byPath.get(pageKey(file)) ?? [];
  const isThere = (file: string): boolean =>
    (isInside(wiki.root, file) || isInside(wiki.knowledgeDir, file)) && exists(file);
  const findAttachment = (target: string): string | undefined => {
    attachments ??= groupBy(listFiles(), nameKey);
    return closestTo(target, endingIn(target, attachments));
  };
  return (fromFile, link) => {
    const { kind, target } = link;
    if (target === "") return fromFile;
    const places = placesFor(wiki, fromFile, link);
    const named = kind === "wiki" ? endingIn(target, byName) : [];
    return (
      closestTo(target, [...places.flatMap(pagesAt), ...named]) ??
      places.flatMap((dir) => FRONT_PAGES.flatMap((front) => pagesAt(path.join(dir, front))))[0] ??
      places.flatMap((file) => [file, `${file}.md`]).find(isThere) ??
      (kind === "wiki" && ATTACHMENT.test(target) ? findAttachment(target) : undefined)
    );
  };
}

/** The paths that a link may stand for as it is written, the likeliest first. */
export function placesFor(wiki: Wiki, fromFile: string, { kind, target }: Pick<Link, "kind" | "target">): string[] {
  const here = target.startsWith("/") ? [] : [path.dirname(fromFile)];
  const bases = kind === "wiki" || here.length === 0 ? [...here, wiki.knowledgeDir, wiki.root] : here;
  return bases.map((base) => path.join(base, target));
}

function endingIn(target: string, byName: Map<string, string[]>): string[] {
  return (byName.get(nameKey(target)) ?? []).filter((file) => pageKey(file).endsWith(`/${pageKey(target)}`));
}

/** The first file whose path is spelled as in the link, or else whose name is, or else the first. */
function closestTo(target: string, files: string[]): string | undefined {
  if (files.length < 2) return files[0];
  const spelled = (tail: string): string | undefined => files.find((file) => isSpelledAs(file, tail));
  return spelled(target) ?? spelled(path.basename(target)) ?? files[0];
}

/** Whether the names in a link's target are the last names of a file's path, letter for letter. */
function isSpelledAs(file: string, target: string): boolean {
  const tail = path.join(path.sep, target);
  return file.endsWith(tail) || file.replace(/\.md$/i, "").endsWith(tail);
}

const CODE = /(`{3,}|~{3,})[\s\S]*?\1|(`+)[^`]+\2/;
const MARKDOWN_TARGET = /(?<=\]\(|^ {0,3}\[[^\]^\n]+\]: +)(?:<[^<>\n]*>|(?:[^\s()]|\([^\s()]*\))+)/;
const WIKI_TARGET = /(?<=\[\[)[^[\]|\n]+(?=\||\]\])/;
const TARGETS = new RegExp(`${CODE.source}|(${MARKDOWN_TARGET.source})|(${WIKI_TARGET.source})`, "gm");

/** For a block's text apart from its article. A target comes as it is written, with its anchor. Code has none. */
export function replaceTargets(text: string, replace: (target: string, kind: "markdown" | "wiki") => string): string {
  if (!text.includes("]")) return text;
  return text.replace(TARGETS, (found, _fence, _span, markdown, wiki) =>
    markdown || wiki ? replace(found, wiki ? "wiki" : "markdown") : found,
  );
}

export function isRelative(target: string): boolean {
  return !/^<?(?:[a-z][a-z0-9+.-]*:|\/)/i.test(target);
}

/** A block's text for another file, from where its relative links lead to the same places. */
export function moveLinks(text: string, fromFile: string, toFile: string): string {
  const [from, to] = [fromFile, toFile].map((file) => `/${encodeHref(path.dirname(file).replaceAll("\\", "/"))}`);
  if (!from || !to || from === to) return text;
  return replaceTargets(text, (target, kind) => {
    if (kind === "wiki" || !isRelative(target) || target.startsWith("#")) return target;
    return target.replace(/[^<>#]+/, (file) => path.posix.relative(to, path.posix.join(from, file)) || ".");
  });
}

// The places in an article that a link's `#anchor` can name.

/** `line` is an index. `anchor` is the one that forges give it: a repeated heading's ends in `-1`, `-2` and so on. */
export type Heading = { line: number; text: string; anchor: string };

const LINK_TARGET = /\]\([^()]*\)/g;

export function headingsOf({ blocks }: Article): Heading[] {
  const taken = new Set<string>();
  return blocks.flatMap(({ heading, start }) => {
    if (!heading) return [];
    const text = heading.text.replace(LINK_TARGET, "]");
    const slug = text
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}_ -]/gu, "")
      .replaceAll(" ", "-");
    let anchor = slug;
    for (let repeat = 1; taken.has(anchor) || anchor === ""; repeat++) anchor = `${slug}-${repeat}`;
    taken.add(anchor);
    return { line: start, text, anchor };
  });
}

/** A forge's anchor, or a heading's words in any spelling, as a wikilink has them. */
export function findAnchor(headings: Heading[], anchor: string): Heading | undefined {
  const keyOf = (text: string): string => lettersOf(text).toLowerCase();
  const key = keyOf(anchor);
  const exact = headings.find((heading) => heading.anchor === anchor || heading.text === anchor);
  return exact ?? headings.find((heading) => key !== "" && [heading.text, heading.anchor].map(keyOf).includes(key));
}

/** The index of the line that an anchor names: a heading, a block that ends in `^id`, or HTML with that id. */
export function lineOfAnchor(article: Article, anchor: string): number | undefined {
  if (anchor === "") return undefined;
  const isNamed = (line: string): boolean =>
    anchor.startsWith("^")
      ? line.trimEnd().endsWith(anchor)
      : [`id="${anchor}"`, `name="${anchor}"`, `{#${anchor}}`].some((mark) => line.includes(mark));
  const index = article.lines.findIndex(isNamed);
  return index >= 0 ? index : findAnchor(headingsOf(article), anchor)?.line;
}

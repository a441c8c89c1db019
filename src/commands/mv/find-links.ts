// Every link that a move must keep true: those of the model, and those in frontmatter and in HTML.

import { type Article, everyBlock } from "../../wiki/article.ts";
import { isExternal } from "../../wiki/links.ts";
import { type Link, linkTo, type Stretch } from "../../wiki/markdown.ts";
import { fieldsOf } from "./frontmatter.ts";

const WIKILINK = /(?<=\[\[)[^[\]|]+(?=\||\]\])/;
/** A value or a list item, without its quotes. */
const VALUE = /[^\s"',:[\]|-][^"',:[\]|]*(?<!\s)/;
const WIKILINK_OR_VALUE = new RegExp(`${WIKILINK.source}|${VALUE.source}`, "g");
const LOOKS_LIKE_PATH = /\/|\.md$/i;
const ATTRIBUTE = /(?<=\s(?:href|src)=["'])[^"']+/gi;
const NAMING_FIELDS = ["title", "summary", "description", "aliases", "tags"];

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
  return fieldsOf(article).flatMap(({ key, start, end }) => {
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

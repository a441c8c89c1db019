// Every link that a move must keep true: those of the model, and those in frontmatter and in HTML.

import type { Article } from "../../wiki/article.ts";
import { everyBlock } from "../../wiki/article.ts";
import { isExternal } from "../../wiki/links.ts";
import type { Link } from "../../wiki/markdown.ts";
import { linkTo } from "../../wiki/markdown.ts";
import { fieldsOf } from "./frontmatter.ts";

const WIKILINK = /(?<=\[\[)[^[\]|"']+(?=\||\]\])/g;
/** A whole value or list item that has a slash, or ends in `.md`. */
const PATH_VALUE =
  /(?<=(?:^\s*-|:|(?<!\[)\[|,)\s*["']?)(?=[^\s"'])[^"',:[\]|]*(?:\/[^"',:[\]|]*?|\.md)(?=["']?\s*(?:,|\](?!\])|$))/gi;
const ATTRIBUTE = /(?<=\s(?:href|src)=["'])[^"']+/gi;
const NAMING_FIELDS = ["title", "summary", "description", "aliases", "tags"];
const MAX_FIELD_CHARS = 2000;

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

function matchesIn(text: string, index: number, pattern: RegExp): Required<Pick<Link, "url" | "line" | "range">>[] {
  return [...text.matchAll(pattern)].map(({ 0: url, index: from }) => ({
    url,
    line: index + 1,
    range: { line: index, from, to: from + url.length },
  }));
}

/** A path in a field is read as a wikilink is: from the article, the wiki folder or the root. */
function linksInFields(article: Article): Link[] {
  return fieldsOf(article).flatMap(({ key, start, end }) => {
    const patterns = NAMING_FIELDS.includes(key) ? [WIKILINK] : [WIKILINK, PATH_VALUE];
    const found = article.lines
      .slice(start, end)
      .flatMap((text, offset) =>
        patterns.flatMap((pattern) => matchesIn(text.slice(0, MAX_FIELD_CHARS), start + offset, pattern)),
      );
    return found.map(({ url, line, range }): Link => {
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

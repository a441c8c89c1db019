// The part of the injected text that stands for the articles. It reads no more of them than can be shown.

import { relativePath } from "../../base/files.ts";
import { escapeTags } from "../../base/template.ts";
import { clip, oneLine, stripControls, takeFitting } from "../../base/text.ts";
import type { Logs } from "../../project/logs.ts";
import type { WikiFiles } from "../../project/pages.ts";
import { readPage } from "../../project/pages.ts";
import { withoutRetracted } from "../../project/wiki.ts";
import type { Page } from "../../wiki/layout.ts";
import { pageKey } from "../../wiki/layout.ts";
import { describePage, splitFrontmatter } from "../../wiki/page.ts";
import { stripSources } from "../../wiki/sources.ts";
import type { Wording } from "./wording.ts";

const MAX_SUMMARY_CHARS = 140;
/** No article takes less room than this, name included. */
const MIN_ARTICLE_CHARS = 30;
const MIN_NAME_CHARS = 10;
const COUNT_LINE_CHARS = 40;

/** A page as it is injected: without table padding, source links or anything that could forge our frame. */
export function compact(text: string): string {
  const tidy = stripSources(text).replace(/^\|.*/gm, (row) => row.replace(/ {2,}/g, " ").replace(/-{4,}/g, "---"));
  return escapeTags(stripControls(tidy.replace(/(?<! ) +$/gm, "")));
}

/** Every article whole, or undefined where they do not all fit. */
export function wholeArticles(wiki: Logs, paths: string[], room: number): string | undefined {
  if (paths.length * MIN_ARTICLE_CHARS > room) return undefined;
  const pages: Page[] = [];
  const show = (page: Page): string => {
    const body = splitFrontmatter(page.text).body.trim();
    const title = body.startsWith("# ") ? "" : `# ${describePage(page).title}\n`;
    return compact(`File: ${oneLine(relativePath(wiki.root, page.file))}\n${title}${body}`);
  };
  let left = room;
  for (const relative of paths) {
    const page = readPage(wiki, wiki.knowledgeDir, relative);
    if (!("text" in page)) return undefined;
    left -= show(page).length + 2;
    if (left < 0) return undefined;
    pages.push(page);
  }
  return withoutRetracted(wiki, pages).map(show).join("\n\n");
}

/** The articles that `shown` does not link: with summaries while there is room, then by name, then as a count. */
export function articleList(wiki: WikiFiles, paths: string[], shown: string, room: number, wording: Wording): string {
  const targets = [...shown.matchAll(/\[\[([^\]|#\\]+)|\]\(<?(?:\.\/)?([^)#>]+)/g)].map(
    (match) => match[1] ?? match[2] ?? "",
  );
  const linked = new Set(targets.map((target) => pageKey(target.trim().replaceAll("%20", " "))));
  const isLinked = (relative: string): boolean =>
    linked.has(pageKey(relative)) || linked.has(pageKey(relative.slice(relative.lastIndexOf("/") + 1)));
  const unlinked = linked.size > 0 ? paths.filter((relative) => !isLinked(relative)) : paths;
  if (unlinked.length === 0) return "";

  const head = escapeTags(wording.articles(relativePath(wiki.root, wiki.knowledgeDir)));
  // Cleaned in one piece, which is far quicker than name by name. No name holds a NUL.
  const names = unlinked.slice(0, room / MIN_NAME_CHARS).join("\0- ");
  const list = escapeTags(stripControls(`- ${names}`.replace(/[^\S ]/g, " ").replaceAll("\0", "\n")));
  const lines = takeFitting(list.split("\n"), room - head.length - COUNT_LINE_CHARS);
  if (lines.length < unlinked.length) return [head, ...lines, wording.more(unlinked.length - lines.length)].join("\n");

  let left = room - head.length - lines.join("\n").length - 1;
  for (const [index, relative] of unlinked.entries()) {
    const page = readPage(wiki, wiki.knowledgeDir, relative);
    const { title, summary } = describePage("text" in page ? page : { path: relative, text: "" });
    const more = `: ${compact(clip(summary ?? title, MAX_SUMMARY_CHARS))}`;
    left -= more.length;
    if (left < 0) break;
    lines[index] += more;
  }
  return [head, ...lines].join("\n");
}

// Where each link of the wiki leads in the view.

import path from "node:path";
import { articleOf } from "../../wiki/article.ts";
import { describePage } from "../../wiki/frontmatter.ts";
import { isDated, type Page } from "../../wiki/layout.ts";
import { headingsOf, isExternal, lineOfAnchor, type Resolver } from "../../wiki/links.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Link } from "../../wiki/markdown.ts";
import { route } from "./data.ts";

/**
 * With no `href` it is shown as text. `label` is for a wikilink with no alias. A `missing` link names an entry that no
 * log holds. `cites` is the id of an entry, or the file of a whole log.
 */
export type Destination = {
  kind: "page" | "source" | "web" | "file" | "broken" | "missing";
  href?: string;
  label?: string;
  cites?: string;
};
export type Follow = (fromFile: string, link: Link) => Destination;

const ENTRY_ID = /^\^?([0-9a-f]{8})$/;

export function createFollow(pages: Page[], entries: Entry[], resolve: Resolver): Follow {
  const byFile = new Map(pages.map((page) => [page.file, page]));
  const logs = new Set(entries.map(({ file }) => file));
  const ids = new Set(entries.map(({ id }) => id));
  return (fromFile, link) => {
    if (isExternal(link)) return toWeb(link);
    const id = ENTRY_ID.exec(link.anchor)?.[1];
    if (id && ids.has(id)) return { kind: "source", href: route({ entry: id }), cites: id };
    const file = resolve(fromFile, link);
    const page = byFile.get(file ?? "");
    if (page) return toPage(page, link);
    return id && isDated(`${path.basename(link.target)}.md`) ? { kind: "missing" } : toFile(file, logs);
  };
}

function toFile(file: string | undefined, logs: Set<string>): Destination {
  if (!file) return { kind: "broken" };
  return logs.has(file) ? { kind: "source", href: route({ log: path.basename(file) }), cites: file } : { kind: "file" };
}

function toWeb({ url = "" }: Link): Destination {
  return /^(https?:\/\/|mailto:)/i.test(url) ? { kind: "web", href: url } : { kind: "file" };
}

function toPage(page: Page, { anchor }: Link): Destination {
  if (anchor === "") return { kind: "page", href: route({ page: page.path }), label: describePage(page).title };
  const article = articleOf(page);
  const named = lineOfAnchor(article, anchor);
  // An anchor that is no heading's leads to the section that holds it.
  const at = named === undefined ? anchor : (headingsOf(article).findLast(({ line }) => line <= named)?.anchor ?? "");
  return { kind: "page", href: route({ page: page.path, at }) };
}

// The wiki as pages and the links between them.

import fs from "node:fs";
import path from "node:path";
import type { Page, Skipped, Wiki } from "../wiki/layout.ts";
import { createResolver, isExternal, type Resolver } from "../wiki/links.ts";
import { type Link, type Outline, outlineOf } from "../wiki/markdown.ts";
import { listLogs } from "./pages.ts";

/** `to` and `from` are the other pages that it links, and that link it. `broken` links lead to no file. */
export type LinkedPage = Page & { outline: Outline; to: Set<LinkedPage>; from: Set<LinkedPage>; broken: Link[] };

/** A link to a skipped page is not broken. */
export function linkPages(
  wiki: Wiki,
  read: { pages: Page[]; skipped: Skipped[] },
): { pages: LinkedPage[]; resolve: Resolver } {
  const files = [...read.pages, ...read.skipped].map(({ file }) => file);
  const resolve = resolverFor(wiki, files);
  const pages = read.pages.map(
    (page): LinkedPage => ({ ...page, outline: outlineOf(page.text), to: new Set(), from: new Set(), broken: [] }),
  );
  const byFile = new Map(pages.map((page) => [page.file, page]));
  for (const page of pages) {
    for (const link of page.outline.links.filter((each) => !isExternal(each))) {
      const file = resolve(page.file, link);
      const other = byFile.get(file ?? "");
      if (!file) page.broken.push(link);
      else if (other && other !== page) {
        page.to.add(other);
        other.from.add(page);
      }
    }
  }
  return { pages, resolve };
}

/** Resolves links among the given articles, the index, the logs and the project's other files. */
export function resolverFor(wiki: Wiki, articles: string[]): Resolver {
  const index = [path.join(wiki.knowledgeDir, "index.md")].filter(fs.existsSync);
  return createResolver(wiki, [...articles, ...index, ...listLogs(wiki)], fs.existsSync);
}

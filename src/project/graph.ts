// The wiki as pages and the links between them.

import path from "node:path";
import { articleOf } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { createResolver, isExternal, type Resolver } from "../wiki/links.ts";
import type { Link } from "../wiki/markdown.ts";
import { listFilesBelow, listLogs, type ReadPages, treePath, type WikiFiles } from "./pages.ts";

/** `to` and `from` are the other pages that it links, and that link it. `broken` links lead to no file. */
export type LinkedPage = Page & { to: Set<LinkedPage>; from: Set<LinkedPage>; broken: Link[] };

/** A link to a skipped page is not broken. */
export function linkPages(wiki: WikiFiles, read: ReadPages): { pages: LinkedPage[]; resolve: Resolver } {
  const files = [...read.pages, ...read.skipped].map(({ file }) => file);
  const resolve = resolverFor(wiki, files);
  const pages = read.pages.map((page): LinkedPage => ({ ...page, to: new Set(), from: new Set(), broken: [] }));
  const byFile = new Map(pages.map((page) => [page.file, page]));
  for (const page of pages) {
    for (const link of articleOf(page).links.filter((each) => !isExternal(each))) {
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
export function resolverFor(wiki: WikiFiles, articles: string[]): Resolver {
  const exists = (file: string): boolean => wiki.files.info(wiki.files.resolve(treePath(wiki, file))) !== undefined;
  const index = [path.join(wiki.knowledgeDir, "index.md")].filter(exists);
  // An Obsidian vault is the wiki folder, or the whole project.
  const list = (): string[] => [wiki.knowledgeDir, wiki.root].flatMap((dir) => listFilesBelow(wiki, dir));
  return createResolver(wiki, [...new Set([...articles, ...index, ...listLogs(wiki)])], exists, list);
}

import fs from "node:fs";
import path from "node:path";
import { explain } from "../base/errors.ts";
import { ifExists, isInside, listNames, readText, realPath } from "../base/files.ts";
import type { Page, Skipped, Wiki } from "../wiki/layout.ts";
import { isArticlePath, isDated, MAX_PAGE_BYTES } from "../wiki/layout.ts";
import type { Entry } from "../wiki/log.ts";
import { entriesOf } from "../wiki/log.ts";

/** Sorted article paths. A symlink counts only when it leads to a file inside the wiki. */
export function listArticles(wiki: Wiki): string[] {
  const found: string[] = [];
  const walk = (prefix: string): void => {
    const dir = path.join(wiki.knowledgeDir, prefix);
    // In most folders every plain Markdown file is an article, and a hook has no time to test each.
    const plain = prefix !== "" && wiki.dailyDir !== wiki.knowledgeDir;
    for (const item of ifExists(() => fs.readdirSync(dir, { withFileTypes: true })) ?? []) {
      const { name } = item;
      const relative = prefix + name;
      if (item.isFile()) {
        if ((plain && name.endsWith(".md") && name[0] !== ".") || isArticlePath(wiki, relative)) found.push(relative);
      } else if (item.isDirectory()) {
        if (isArticlePath(wiki, `${relative}/any.md`)) walk(`${relative}/`);
      } else if (isArticlePath(wiki, relative) && isFileWithin(wiki.knowledgeDir, relative)) {
        found.push(relative);
      }
    }
  };
  walk("");
  return found.sort();
}

function isFileWithin(dir: string, name: string): boolean {
  const real = realPath(path.join(dir, name));
  return isInside(dir, real) && fs.statSync(real, { throwIfNoEntry: false })?.isFile() === true;
}

/** The files of the logs, oldest first; with `raw`, those of the raw logs. */
export function listLogs(wiki: Wiki, raw = false): string[] {
  const items = ifExists(() => fs.readdirSync(wiki.dailyDir, { withFileTypes: true })) ?? [];
  return items
    .filter((item) => item.isFile() && isDated(item.name) && item.name.toLowerCase().endsWith(".raw.md") === raw)
    .map((item) => wiki.dailyDir + path.sep + item.name)
    .sort();
}

/** A page, or the reason why it is not read. */
export function readPage(dir: string, relative: string): Page | Skipped {
  const file = path.join(dir, relative);
  try {
    if (fs.statSync(file).size <= MAX_PAGE_BYTES) return { path: relative, file, text: readText(file) };
    return { file, reason: `it is over ${MAX_PAGE_BYTES} bytes. Split it`, tooLarge: true };
  } catch (error) {
    return { file, reason: explain(error) };
  }
}

export function readPages(dir: string, paths: string[]): { pages: Page[]; skipped: Skipped[] } {
  const read = paths.map((relative) => readPage(dir, relative));
  return { pages: read.filter((page) => "text" in page), skipped: read.filter((page) => "reason" in page) };
}

export function readArticles(wiki: Wiki): { pages: Page[]; skipped: Skipped[] } {
  return readPages(wiki.knowledgeDir, listArticles(wiki));
}

export function readLogs(wiki: Wiki, logs = listLogs(wiki)): { pages: Page[]; skipped: Skipped[] } {
  const names = logs.map((file) => path.basename(file));
  return readPages(wiki.dailyDir, names);
}

/** The index, in whatever letter case it was saved. */
export function readIndex(wiki: Wiki): Page | Skipped | undefined {
  const name = listNames(wiki.knowledgeDir).findLast((item) => item.toLowerCase() === "index.md");
  if (!name) return undefined;
  if (isFileWithin(wiki.knowledgeDir, name)) return readPage(wiki.knowledgeDir, name);
  return { file: path.join(wiki.knowledgeDir, name), reason: "it leads out of the wiki. Make it a plain file" };
}

/** The articles, then the index. */
export function readWikiPages(wiki: Wiki): { pages: Page[]; skipped: Skipped[] } {
  const { pages, skipped } = readArticles(wiki);
  const index = readIndex(wiki);
  if (index && "text" in index) pages.push(index);
  else if (index) skipped.push(index);
  return { pages, skipped };
}

export function readEntries(wiki: Wiki, logs?: string[]): { entries: Entry[]; skipped: Skipped[] } {
  const { pages, skipped } = readLogs(wiki, logs);
  return { entries: entriesOf(pages), skipped };
}

// Which paths are articles, and which are logs.

import path from "node:path";
import { isInside, relativePath } from "../base/files.ts";

/** Real, absolute paths. `journalDir` is someone's personal journal, which cwm never reads. */
export type Wiki = {
  root: string;
  knowledgeDir: string;
  dailyDir: string;
  journalDir?: string;
  /** Where to read a page whose text is not the one on disk. */
  standIn?: (file: string) => string | undefined;
};
/**
 * `path` is relative to the wiki folder, with forward slashes, and `file` is absolute. `text` is for reading, and
 * has LF line ends. `exact` is for editing; a page that is not UTF-8 has none.
 */
export type Page = { path: string; file: string; text: string; exact?: string };
export type Skipped = { file: string; reason: string; tooLarge?: boolean };

export const DRAFTS_FOLDER = "_pending";
export const MAX_PAGE_BYTES = 1_000_000;
export const LOG_IGNORES = ["*.raw.md"];

export const WIKI_IGNORES = ["/_pending/", "/compile-errors.log"];

const LOG_NAME = /^(\d{4})[-_.](\d\d?)[-_.](\d\d?).*\.md$/i;

/** Whether a path below the wiki folder is one that an article may have. */
export function isArticlePath(wiki: Wiki, relative: string): boolean {
  return (
    /\.md$/i.test(relative) &&
    !/^(index|log)\.md$|^_pending\/|(^|\/)(\.|node_modules\/)/i.test(relative) &&
    !isLogPath(wiki, relative)
  );
}

const DEVICE = /^(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/** Why Windows could not check out a repository that has this path, if so. */
export function whyNotPortable(relative: string): string | undefined {
  for (const name of relative.split("/")) {
    if (DEVICE.test(name)) return `Windows reserves the name "${name}"`;
    if (/[. ]$/.test(name)) return `Windows takes no name that ends in a dot or a space, as "${name}" does`;
    if (/[<>:"\\|?*\p{Cc}]/u.test(name)) return 'Windows takes no name with any of < > : " \\ | ? * in it';
  }
}

function isLogPath(wiki: Wiki, relative: string): boolean {
  if (wiki.journalDir && isInside(wiki.journalDir, path.join(wiki.knowledgeDir, relative))) return true;
  if (!wiki.dailyDir.startsWith(wiki.knowledgeDir)) return false;
  const file = path.join(wiki.knowledgeDir, relative);
  return wiki.dailyDir === wiki.knowledgeDir ? isDated(file) : isInside(wiki.dailyDir, file);
}

/** Whether a file's name is that of a log. */
export function isDated(file: string): boolean {
  return LOG_NAME.test(path.basename(file));
}

/** A log's date as `YYYY-MM-DD`, however its name spells it. */
export function dateOfLog(file: string): string {
  const parts = LOG_NAME.exec(path.basename(file))?.slice(1) ?? [];
  return parts.map((part) => part.padStart(2, "0")).join("-");
}

export function isIndex(page: Pick<Page, "path">): boolean {
  return page.path.toLowerCase() === "index.md";
}

/** The path that leads to a page's text: from the root, or for a file outside the project, absolute. */
export function displayPath(wiki: Wiki, page: string): string {
  const file = wiki.standIn?.(page) ?? page;
  return isInside(wiki.root, file) ? relativePath(wiki.root, file) : file;
}

/** What two spellings of one page's name have in common: they may differ in case, accents, slashes and `.md`. */
export function pageKey(name: string): string {
  return name.normalize("NFC").toLowerCase().replaceAll("\\", "/").replace(/\.md$/, "");
}

/** The page of that name, or else one whose name is another spelling of it. */
export function findPage<T extends Pick<Page, "path">>(pages: T[], name: string): T | undefined {
  const key = pageKey(name);
  return pages.find((page) => page.path === name) ?? pages.find((page) => pageKey(page.path) === key);
}

/** Whether a file is in the folder of the wiki or of the logs. */
export function isMemory({ knowledgeDir, dailyDir }: Wiki, file: string): boolean {
  return isInside(knowledgeDir, file) || isInside(dailyDir, file);
}

/** Whether a file is one that a team reviews: a page or a log, and no draft or raw log. */
export function isShared(wiki: Wiki, file: string): boolean {
  const isDraft = isInside(path.join(wiki.knowledgeDir, DRAFTS_FOLDER), file);
  return isMemory(wiki, file) && /(?<!\.raw)\.md$/i.test(file) && !isDraft;
}

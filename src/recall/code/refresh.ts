// Works out the marks that hooks read.

import { clip } from "../../base/text.ts";
import { listArticles, readArticles } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { readCache, writeCache } from "../../project/state/cache.ts";
import { articleOf, everyBlock } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import { keyOf, QUICK_STAMP_ARTICLES, STALE_MARKS, type StaleMarks, stampOf } from "./marks.ts";
import { findStale, type StaleLine } from "./stale.ts";

const MAX_REASON_CHARS = 120;

/** Does nothing while HEAD and the wiki are as they were. It takes no lock, and trouble with git does not stop it. */
export function refreshStaleMarks(project: Project): void {
  const articles = listArticles(project);
  const stamp = stampOf(project, articles);
  const quickStamp = stampOf(project, articles, QUICK_STAMP_ARTICLES);
  if (!stamp || !quickStamp || stamp === readCache<StaleMarks>(project, STALE_MARKS)?.stamp) return;
  const { pages } = readArticles(project);
  const { stale } = findStale(project, pages);
  const reasons: StaleMarks["reasons"] = {};
  for (const page of pages) {
    const own = stale.filter(({ file }) => file === page.file);
    if (own.length > 0) reasons[page.path] = reasonsByKey(page, own);
  }
  writeCache(project, STALE_MARKS, { quickStamp, stamp, reasons } satisfies StaleMarks);
}

/** For each stale line, and each block that holds one. Words that also stand where they are not stale get no mark. */
function reasonsByKey(page: Page, stale: StaleLine[]): Record<string, string> {
  const article = articleOf(page);
  const lines = article.lines.map((text, start) => ({ text, start, end: start + 1 }));
  const blocks = everyBlock(article).filter(({ kind }) => kind !== "table");
  const reasons = new Map<string, string>();
  for (const { text, start, end } of [...lines, ...blocks]) {
    const own = stale.filter(({ line }) => line > start && line <= end).map(({ reason }) => reason);
    const key = keyOf(text);
    if (reasons.get(key) !== "") reasons.set(key, clip([...new Set(own)].join("; "), MAX_REASON_CHARS));
  }
  return Object.fromEntries([...reasons].filter(([, reason]) => reason !== ""));
}

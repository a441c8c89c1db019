// The marks that hooks read, and the other answers that the worker and compile need about the code.

import fs from "node:fs";
import path from "node:path";
import { groupBy } from "../base/lists.ts";
import { clip } from "../base/text.ts";
import type { CodeChecks } from "../learn/code-checks.ts";
import { readWiki } from "../project/articles.ts";
import { listArticles } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { readCache, writeCache } from "../project/state.ts";
import { keyOf, QUICK_STAMP_ARTICLES, STALE_MARKS, type StaleMarks, stampOf } from "../recall/stale-marks.ts";
import { possibleCitations } from "../text/citations.ts";
import { articleOf, everyBlock } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { findStale, type StaleLine } from "./stale.ts";
import { findAbsent } from "./work-tree.ts";

const MAX_REASON_CHARS = 120;

export const CODE_CHECKS: CodeChecks = {
  findStale: (project, pages) => findStale(project, pages).stale.filter(({ differs }) => !differs),
  findAbsent,
  refreshMarks: refreshStaleMarks,
};

/**
 * Does nothing while HEAD and the wiki are as they were, and no file that the wiki cites has gone. It takes no lock,
 * and trouble with git does not stop it.
 */
export function refreshStaleMarks(project: Project): void {
  const articles = listArticles(project);
  const stamps = { stamp: stampOf(project, articles), quickStamp: stampOf(project, articles, QUICK_STAMP_ARTICLES) };
  const exists = (file: string): boolean => fs.existsSync(path.join(project.root, file));
  const last = readCache<StaleMarks>(project, STALE_MARKS);
  if (!stamps.stamp || (stamps.stamp === last?.stamp && last.cited.every(exists))) return;

  const { pages } = readWiki(project);
  const { stale, failed } = findStale(project, pages);
  if (failed) {
    // The earlier marks stay. The worker's next run tries again, but no hook starts one for that alone.
    save(project, { cited: [], reasons: last?.reasons ?? {}, quickStamp: stamps.quickStamp });
    return;
  }
  const byFile = groupBy(stale, ({ file }) => file);
  const reasons: StaleMarks["reasons"] = {};
  for (const page of pages) {
    const own = byFile.get(page.file);
    if (own) reasons[page.path] = reasonsByKey(page, own);
  }
  const paths = pages.flatMap(({ text }) => possibleCitations(text)).filter(({ kind }) => kind === "path");
  const cited = [...new Set(paths.map(({ key }) => key))].filter(exists);
  // A removal that is not committed can be taken back with no change to HEAD, so the check stays due.
  const isSettled = stale.every(({ commit, neverMerged }) => commit || neverMerged);
  save(project, { ...(isSettled && stamps), cited, reasons });
}

const save = (project: Project, marks: StaleMarks): void => writeCache(project, STALE_MARKS, marks);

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

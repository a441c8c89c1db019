// The marks that hooks read, and the other answers that the worker and compile need about the code.

import { diskTree } from "../base/file-tree.ts";
import { groupBy } from "../base/lists.ts";
import { clip, oneLine } from "../base/text.ts";
import { headStamp } from "../git/head.ts";
import type { CodeChecks } from "../learn/code-checks.ts";
import { readWiki } from "../project/articles.ts";
import type { Project } from "../project/project.ts";
import { readCache, writeCache } from "../project/state.ts";
import { surveyFiles, versionOfPages } from "../recall/lookup/survey.ts";
import { GROUNDS, type Grounds, keyOf, STALE_MARKS, type StaleMarks, spansIn, stampOf } from "../recall/stale-marks.ts";
import { articleOf, everyBlock } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { possibleClaims } from "./claims.ts";
import { findStale, type StaleLine, type Staleness } from "./stale.ts";
import { findAbsent } from "./work-tree.ts";

const MAX_REASON_CHARS = 120;

export const CODE_CHECKS: CodeChecks = {
  findStale: (project, pages) => findStale(project, pages).stale.filter(({ differs }) => !differs),
  findAbsent,
  refreshMarks: refreshStaleMarks,
};

/**
 * Does nothing while HEAD and the wiki are as they were, and no file that bore the wiki out has gone. It takes no lock,
 * and trouble with git does not stop it.
 */
export function refreshStaleMarks(project: Project): void {
  const survey = surveyFiles(project);
  const head = headStamp(project.root);
  const stamp = stampOf(project, survey.paths.length, versionOfPages(survey));
  const disk = diskTree(project.root);
  const last = readCache<StaleMarks>(project, STALE_MARKS);
  const save = (marks: StaleMarks): void => writeCache(project, STALE_MARKS, marks);
  const hasLostFile = (): boolean =>
    Object.keys(readCache<Grounds>(project, GROUNDS)?.versions ?? {}).some((place) => !disk.info(place));
  if (!stamp || (stamp === last?.stamp && !hasLostFile())) return;

  const { pages } = readWiki(project);
  const { stale, holderOf, failed } = findStale(project, pages);
  if (failed) {
    // The earlier marks stay. The worker's next run tries again, but no hook starts one for that alone.
    save({ head: last?.head, reasons: last?.reasons ?? {}, tried: stamp });
    return;
  }
  writeCache(project, GROUNDS, groundsOf(project, pages, holderOf));
  const byFile = groupBy(stale, ({ file }) => file);
  const reasons: StaleMarks["reasons"] = {};
  for (const page of pages) {
    const own = byFile.get(page.file);
    if (own) reasons[page.path] = reasonsByKey(page, own);
  }
  // A removal that is not committed can be taken back with no change to HEAD, so the check stays due.
  const isSettled = stale.every(({ commit, neverMerged }) => commit || neverMerged);
  save({ ...(isSettled && { stamp, tried: stamp }), head, reasons });
}

function groundsOf({ root }: Project, pages: Page[], holderOf: Staleness["holderOf"]): Grounds {
  const places = new Map(pages.flatMap(({ text }) => spansIn(text)).map((span) => [span, new Set<string>()]));
  const versions = new Map<string, string>();
  for (const { span, id } of pages.flatMap(({ text }) => possibleClaims(text))) {
    const place = holderOf?.(id);
    if (!place) continue;
    places.set(oneLine(span), (places.get(oneLine(span)) ?? new Set<string>()).add(place));
    if (!versions.has(place)) versions.set(place, diskTree(root).info(place)?.version ?? "");
  }
  return { places: [...places].map(([span, own]) => [span, [...own]]), versions: Object.fromEntries(versions) };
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

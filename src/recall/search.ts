import { listLogs, readLogs, readWikiPages } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { readRetracted, withLedger } from "../project/state/ledger.ts";
import type { Page, Skipped } from "../wiki/layout.ts";
import { displayPath, isIndex } from "../wiki/layout.ts";
import { isRetracted, parseLog } from "../wiki/log.ts";
import { describePage } from "../wiki/page.ts";
import { retractedIds, withoutRetracted } from "../wiki/retracted.ts";
import { stripSources } from "../wiki/sources.ts";
import { findGoneFiles } from "./code/quick.ts";
import { readMemoryPages } from "./memory.ts";
import { bestLines, rank } from "./rank.ts";

/** `path` is from the root; for a file outside the project, such as auto-memory, it is absolute. */
export type Hit = { path: string; title: string; lines: { line: number; text: string; stale?: string }[] };

const LINES_PER_HIT = 3;

/** Scans the wiki, the logs and auto-memory. What was forgotten or rejected is never found. */
export function search(project: Project, query: string, limit: number): { hits: Hit[]; skipped: Skipped[] } {
  const logs = readLogs(project, [...listLogs(project), ...listLogs(project, true)]);
  const wiki = readWikiPages(project);
  const memory = readMemoryPages(project);
  const retracted = readRetractions(project, logs.pages);
  const pages = [
    ...wiki.pages.map((page) => ({ ...page, text: withoutRetracted(page.text, retracted.ids) })),
    ...logs.pages.map((page) => ({ ...page, text: retracted.visibleText(page) })),
    ...memory.pages,
  ];
  const { found, score } = rank(pages, query);
  const best = found.slice(0, limit);
  const hits = best.map(
    (page): Hit => ({
      path: displayPath(project, page.file),
      title: describePage(page).title,
      lines: bestLines(page.text.replace(/.+/g, stripSources), score, LINES_PER_HIT),
    }),
  );
  // Logs are left alone: an entry tells of its own day.
  const articles = new Set(wiki.pages.filter((page) => !isIndex(page)).map(({ file }) => file));
  const lines = hits.filter((_, place) => articles.has(best[place]?.file ?? "")).flatMap((hit) => hit.lines);
  const gone = findGoneFiles(
    project,
    lines.map(({ text }) => text),
  );
  for (const line of lines) line.stale = gone.get(line.text);
  return {
    hits,
    skipped: [...wiki.skipped, ...logs.skipped, ...memory.skipped],
  };
}

function readRetractions(project: Project, logs: Page[]): { ids: Set<string>; visibleText: (log: Page) => string } {
  const here = readRetracted(project);
  const mayHold = (text: string): boolean => here.size > 0 || /cwm:forgotten|result=rejected/.test(text);
  const entries = logs.filter(({ text }) => mayHold(text)).flatMap(({ file, text }) => parseLog(file, text));
  const gone = [...new Set(withLedger(entries, here).flatMap((entry) => (isRetracted(entry) ? entry.id : [])))];
  const visibleText = ({ file, text }: Page): string => {
    const lines = text.replace(/^(?:<a id=|<!-- cwm).*/gm, "").split("\n");
    const own = gone.some((id) => text.includes(id)) ? parseLog(file, text) : [];
    for (const entry of own) if (gone.includes(entry.id)) lines.fill("", entry.start, entry.end);
    return lines.join("\n");
  };
  return { ids: retractedIds(entries), visibleText };
}

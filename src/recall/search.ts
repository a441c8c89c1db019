import { groupBy } from "../base/lists.ts";
import { listLogs, readLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { readRetractedEntries, readWiki } from "../project/wiki.ts";
import type { Page, Skipped } from "../wiki/layout.ts";
import { displayPath, isIndex } from "../wiki/layout.ts";
import { describePage } from "../wiki/page.ts";
import { stripSources } from "../wiki/sources.ts";
import { findGoneFiles } from "./code/quick.ts";
import { readMemoryPages } from "./memory.ts";
import { bestLines, rank } from "./rank.ts";

/** `path` is from the root; for a file outside the project, such as auto-memory, it is absolute. */
export type Hit = { path: string; title: string; lines: { line: number; text: string; stale?: string }[] };

const LINES_PER_HIT = 3;

/** Scans the wiki, the logs and auto-memory. What was forgotten or rejected is never found. */
export function search(project: Project, query: string, limit: number): { hits: Hit[]; skipped: Skipped[] } {
  const logs = readLogs(project, [...listLogs(project), ...listLogs(project, "raw")]);
  const wiki = readWiki(project);
  const memory = readMemoryPages(project);
  const visibleText = hideRetractedEntries(project, logs.pages);
  const pages = [...wiki.pages, ...logs.pages.map((page) => ({ ...page, text: visibleText(page) })), ...memory.pages];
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

function hideRetractedEntries(project: Project, logs: Page[]): (log: Page) => string {
  const retracted = groupBy(readRetractedEntries(project, logs), ({ file }) => file);
  return ({ file, text }) => {
    const lines = text.replace(/^(?:<a id=|<!-- cwm).*/gm, "").split("\n");
    for (const { start, end } of retracted.get(file) ?? []) lines.fill("", start, end);
    return lines.join("\n");
  };
}

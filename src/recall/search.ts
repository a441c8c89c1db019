import { groupBy } from "../base/lists.ts";
import { listLogs, readLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { readRetractedEntries, readWiki } from "../project/wiki.ts";
import { dateOfLog, displayPath, type Page, type Skipped } from "../wiki/layout.ts";
import { describePage } from "../wiki/page.ts";
import { findLabels, renderLabels, stripSources } from "../wiki/sources.ts";
import { readStaleMarks } from "./code/marks.ts";
import { refreshStaleMarks } from "./code/refresh.ts";
import { createLogRemarks, type LogRemarks } from "./log-remarks.ts";
import { readMemoryPages } from "./memory.ts";
import { bestLines, type Ranking, rank } from "./rank.ts";

/** `path` is from the root; for a file outside the project, such as auto-memory, it is absolute. */
export type Hit = { path: string; title: string; lines: HitLine[] };
type HitLine = { line: number; text: string; stale?: string } & LogRemarks;

const LINES_PER_HIT = 3;
/** Compile rewords a note, so its article may lack some of the words that the log has. */
const COMPILED_SHARE = 0.4;
const MAX_LIFTED = 2;

/** Scans the wiki, the logs and auto-memory. What was forgotten or rejected is never found. */
export function search(project: Project, query: string, limit: number): { hits: Hit[]; skipped: Skipped[] } {
  const logs = readLogs(project, [...listLogs(project), ...listLogs(project, "raw")]);
  const wiki = readWiki(project);
  const memory = readMemoryPages(project);
  const visibleText = hideRetractedEntries(project, logs.pages);
  const shownLogs = new Map(logs.pages.map((log) => [{ ...log, text: visibleText(log) } as Page, log]));
  const articles = new Set(wiki.pages);
  const ranking = rank([...articles, ...shownLogs.keys(), ...memory.pages], query);
  const best = articlesFirst(
    ranking,
    limit,
    (page) => articles.has(page),
    (page) => shownLogs.has(page),
  );

  if (best.some((page) => articles.has(page) && page.text.includes("`"))) refreshStaleMarks(project);
  const staleReason = readStaleMarks(project);
  const logRemarks = createLogRemarks(project, logs.pages, wiki.pages);
  const remarksOn = (page: Page, line: number, text: string): Partial<HitLine> => {
    const log = shownLogs.get(page);
    if (log) return logRemarks(log, line);
    return articles.has(page) ? { stale: staleReason(page.path, text) } : {};
  };
  const hits = best.map((page): Hit => {
    const raw = page.text.split("\n");
    const lines = bestLines(page.text.replace(/.+/g, stripSources), ranking.score, LINES_PER_HIT);
    return {
      path: displayPath(project, page.file),
      title: describePage(page).title,
      lines: lines.map(({ line, text }) => ({
        line,
        text: withLabels(text, raw[line - 1] ?? ""),
        ...remarksOn(page, line, raw[line - 1] ?? ""),
      })),
    };
  });
  return { hits, skipped: [...wiki.skipped, ...logs.skipped, ...memory.skipped] };
}

/** A line that was cut short keeps its labels. */
function withLabels(stretch: string, line: string): string {
  const kept = findLabels(stretch);
  const lost = Object.entries(findLabels(stripSources(line))).filter(([name]) => !(name in kept));
  return `${stretch} ${renderLabels(Object.fromEntries(lost))}`.trim();
}

type Test = (page: Page) => boolean;

/** The best pages. Each log comes after the articles that were compiled from it and say about as much on the query. */
function articlesFirst({ found, score }: Ranking<Page>, limit: number, isArticle: Test, isLog: Test): Page[] {
  const compiledFrom = (log: Page): Page[] => {
    const [line] = bestLines(log.text, score, 1);
    const enough = COMPILED_SHARE * score(line?.text ?? "");
    const citing = found.filter((page) => isArticle(page) && page.text.includes(dateOfLog(log.file)));
    return citing.slice(0, MAX_LIFTED).filter(({ text }) => score(text) >= enough);
  };
  const ordered = found.slice(0, limit).flatMap((page) => (isLog(page) ? [...compiledFrom(page), page] : page));
  return [...new Set(ordered)].slice(0, limit);
}

function hideRetractedEntries(project: Project, logs: Page[]): (log: Page) => string {
  const retracted = groupBy(readRetractedEntries(project, logs), ({ file }) => file);
  return ({ file, text }) => {
    const lines = text.replace(/^(?:<a id=|<!-- cwm).*/gm, "").split("\n");
    for (const { start, end } of retracted.get(file) ?? []) lines.fill("", start, end);
    return lines.join("\n");
  };
}

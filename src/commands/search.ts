import { groupBy } from "../base/lists.ts";
import { count } from "../base/text.ts";
import { refreshStaleMarks } from "../code/checks.ts";
import { readRetractedEntries, readWiki } from "../project/articles.ts";
import { entriesIn, readUnmergedBranches } from "../project/logs.ts";
import { findExtraWikis } from "../project/other-wikis.ts";
import { listLogs, readArticles, readLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { describePages } from "../recall/context.ts";
import { readMemoryPages } from "../recall/memory.ts";
import { markOf } from "../recall/shown.ts";
import { readStaleMarks } from "../recall/stale-marks.ts";
import { bestLines, type Ranking, rank } from "../text/rank.ts";
import { articleOf, everyBlock } from "../wiki/article.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { describePage } from "../wiki/frontmatter.ts";
import { dateOfLog, displayPath, type Page, type Skipped } from "../wiki/layout.ts";
import type { Entry, LoggedNote } from "../wiki/log.ts";
import { findLabels, renderLabels, stripSources } from "../wiki/sources.ts";
import { type Call, currentProject, type Result, readArgument, warnSkipped } from "./command.ts";
import { findCorrections } from "./log.ts";
import { type Line, styled } from "./output.ts";

/** `path` is from the root; for a file outside the project, such as auto-memory, it is absolute. */
type Hit = { path: string; title: string; lines: HitLine[] };
type HitLine = { line: number; text: string; stale?: string } & LogRemarks;

const LINES_PER_HIT = 3;
/** Compile rewords a note, so its article may lack some of the words that the log has. */
const COMPILED_SHARE = 0.4;
const MAX_LIFTED = 2;
const LIST_CHARS = 20_000;

export async function run(call: Call<{ limit: number; orList?: boolean }>): Promise<Result> {
  const project = currentProject(call);
  const { hits, skipped } = search(project, await readArgument(call, call.args), call.flags.limit);
  warnSkipped(call, skipped);
  for (const warning of findExtraWikis(project).warnings) call.warn(warning);
  if (hits.length > 0 || !call.flags.orList) return { value: { hits }, lines: showHits(hits) };
  const pages = readArticles(project).pages.map((page) => ({ ...page, path: displayPath(project, page.file) }));
  const articles = describePages(pages, LIST_CHARS);
  const lines = [`Nothing found. The wiki has ${count(pages.length, "article")}.`, ...articles];
  return { value: { hits, articles }, lines };
}

export function showHits(hits: Hit[]): Line[] {
  if (hits.length === 0) return ["Nothing found."];
  return hits.flatMap(({ path, title, lines }): Line[] => [
    [styled("cyan", path), "  ", styled("bold", title)],
    ...lines.map(
      ({ line, text, stale, corrected, unmerged }): Line => [
        styled("dim", `  ${line}: `),
        text,
        styled("yellow", stale ? ` [${markOf(stale)}]` : ""),
        styled("yellow", corrected ? ` [corrected by a note of ${corrected}]` : ""),
        styled("yellow", unmerged ? ` [unmerged: ${unmerged}]` : ""),
      ],
    ),
  ]);
}

/** Scans the wiki, the logs, auto-memory and any extra wikis. What was forgotten or rejected is never found. */
export function search(project: Project, query: string, limit: number): { hits: Hit[]; skipped: Skipped[] } {
  const logs = readLogs(project, [...listLogs(project), ...listLogs(project, "raw")]);
  const wiki = readWiki(project);
  const memory = readMemoryPages(project);
  const visibleText = hideRetractedEntries(project, logs.pages);
  const shownLogs = new Map(logs.pages.map((log) => [{ ...log, text: visibleText(log) } as Page, log]));
  const articles = new Set(wiki.pages);
  const extras = findExtraWikis(project).wikis.map((extra) => ({ ...readWiki(extra), stale: readStaleMarks(extra) }));
  const extraMarks = new Map(extras.flatMap(({ pages, stale }) => pages.map((page) => [page, stale])));
  const ranking = rank([...articles, ...shownLogs.keys(), ...memory.pages, ...extraMarks.keys()], query);
  const best = articlesFirst(ranking, limit, articles, shownLogs);
  best.sort((a, b) => Number(extraMarks.has(a)) - Number(extraMarks.has(b)));

  if (best.some((page) => articles.has(page) && page.text.includes("`"))) refreshStaleMarks(project);
  const staleReason = readStaleMarks(project);
  const logRemarks = createLogRemarks(project, logs.pages, wiki.pages);
  const remarksOn = (page: Page, line: number, text: string): Partial<HitLine> => {
    const log = shownLogs.get(page);
    if (log) return logRemarks(log, line);
    return { stale: (articles.has(page) ? staleReason : extraMarks.get(page))?.(page.path, text) };
  };
  const hits = best.map((page): Hit => {
    const raw = page.text.split("\n");
    const lines = bestLines(page.text.replace(/.+/g, stripSources), ranking.score, LINES_PER_HIT);
    const shown = lines.map(({ line, text }): HitLine => {
      const whole = raw[line - 1] ?? "";
      return { line, text: withLostLabels(text, whole), ...remarksOn(page, line, whole) };
    });
    return { path: displayPath(project, page.file), title: describePage(page).title, lines: shown };
  });
  return { hits, skipped: [wiki, logs, memory, ...extras].flatMap(({ skipped }) => skipped) };
}

/** A line that was cut short keeps its labels. */
function withLostLabels(stretch: string, line: string): string {
  const kept = findLabels(stretch);
  const lost = Object.entries(findLabels(stripSources(line))).filter(([name]) => !(name in kept));
  return `${stretch} ${renderLabels(Object.fromEntries(lost))}`.trim();
}

/** The best pages. Each log comes after the articles that were compiled from it and say about as much on the query. */
function articlesFirst(
  { found, score }: Ranking<Page>,
  limit: number,
  articles: Set<Page>,
  logs: Map<Page, Page>,
): Page[] {
  const compiledFrom = (log: Page): Page[] => {
    const [line] = bestLines(log.text, score, 1);
    const enough = COMPILED_SHARE * score(line?.text ?? "");
    const citing = found.filter((page) => articles.has(page) && page.text.includes(dateOfLog(log.file)));
    return citing.slice(0, MAX_LIFTED).filter(({ text }) => score(text) >= enough);
  };
  const ordered = found.slice(0, limit).flatMap((page) => (logs.has(page) ? [...compiledFrom(page), page] : page));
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

// What became of a log's notes after they were written, for search to say beside them.

/** `corrected` is the date of the later note. `unmerged` is the branch on which the note was learnt. */
type LogRemarks = { corrected?: string; unmerged?: string };

/** Gives the remarks on a line of one of the logs. Lines count from 1. */
function createLogRemarks(project: Project, logs: Page[], articles: Page[]): (log: Page, line: number) => LogRemarks {
  const correcting = logs.filter(({ text }) => /corrects [0-9a-f]{8}/.test(text));
  const correctionOf = findCorrections(entriesIn(project, correcting));
  const branchOf = readUnmergedBranches(project);
  // Once it is compiled, its lines tell whether the branch has landed.
  const isLabelled = ({ meta }: Entry): boolean =>
    articles.some(({ text }) => text.includes(`(unmerged: ${meta?.branch})`));
  return (log, line) => {
    const entry = entriesIn(project, [log]).find(({ start, end }) => start < line && line <= end);
    const note = entry?.notes.findLast(({ number }) => (entry.noteLines[number] ?? line) < line);
    if (!entry || !note) return {};
    return {
      corrected: correctionOf(entry, note)?.date ?? findRewrite(entry, note, articles),
      unmerged: !entry.result || isLabelled(entry) ? branchOf(entry, note) : undefined,
    };
  };
}

/** Compile corrects a line by rewriting it and adding the later entry to its sources. This gives that entry's date. */
function findRewrite(entry: Entry, note: LoggedNote, articles: Page[]): string | undefined {
  const prints = entry.written?.filter(({ notes }) => notes.includes(note.number)).map(({ print }) => print) ?? [];
  const citing = articles
    .filter(({ text }) => prints.length > 0 && text.includes(entry.id))
    .flatMap((page) => everyBlock(articleOf(page)))
    .filter(({ sources }) => sources.some(({ id }) => id === entry.id));
  if (citing.some(({ words }) => prints.includes(fingerprint(words)))) return undefined;
  const later = citing.flatMap(({ sources }) => sources.slice(sources.findIndex(({ id }) => id === entry.id) + 1));
  return later.find(({ date }) => date >= entry.date)?.date;
}

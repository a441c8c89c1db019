// `cwm why`: what the wiki says about one source file.

import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isFolder, isInside, realPath, relativePath } from "../base/files.ts";
import { oneLine } from "../base/text.ts";
import { isInBlock, labelledBlock } from "../code/claims.ts";
import { type Citing, findWriters } from "../code/removals.ts";
import { findRepository, fromRoot, type Repository } from "../code/repository.ts";
import { findStale } from "../code/stale.ts";
import { declaredIn, readCode } from "../code/work-tree.ts";
import { describeCommits } from "../git/history.ts";
import { lastChanged, listEarlierPaths } from "../git/log.ts";
import { withoutRetracted } from "../project/articles.ts";
import { readEntries } from "../project/logs.ts";
import { readWikiPages } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { withLookups } from "../recall/lookup/lookup.ts";
import { matchFile } from "../recall/push/file.ts";
import { citationsIn, idOf, possibleCitations, tailsOf } from "../text/citations.ts";
import { articleOf, type Block, everyBlock } from "../wiki/article.ts";
import { describePage } from "../wiki/frontmatter.ts";
import type { Page } from "../wiki/layout.ts";
import { type Entry, isRetracted } from "../wiki/log.ts";
import { renderLabels } from "../wiki/sources.ts";
import { type Call, currentProject, type Result, warnSkipped } from "./command.ts";
import { type Line, styled } from "./output.ts";

/** `path` is the log's, from the root. Only `date` and `id` are known of an entry that no log holds. */
type Origin = { date: string; id: string; path?: string; title?: string; by?: string };
/** A block of an article, or a row of a table. `date` is its newest source's, else that of the commit that wrote it. */
type Mention = { line: number; text: string; date?: string; sources: Origin[]; stale?: string };
type Mentioning = { path: string; title: string; lines: Mention[] };
/** A block, and the line in it that first cites the file. */
type CitingBlock = Citing & { block: Block };

export function run(call: Call): Result {
  const project = currentProject(call);
  const { pages, skipped } = readWikiPages(project);
  warnSkipped(call, skipped);
  const file = resolveFile(project, call.args[0] ?? "", call.cwd);
  const { articles, incomplete } = findMentions(project, withoutRetracted(project, pages), file);
  if (incomplete) call.warn(incomplete);
  const [name, exists] = [relativePath(project.root, file), fs.existsSync(file)];
  const none = `No article cites ${name}${exists ? "" : ", and there is no such file"}. cwm search also looks in the logs.`;
  const lines = articles.length > 0 ? articles.flatMap(showArticle) : [none];
  return { value: { path: name, exists, articles, incomplete }, lines };
}

function showArticle({ path, title, lines }: Mentioning): Line[] {
  return [[styled("cyan", path), "  ", styled("bold", title)], ...lines.flatMap(showMention)];
}

function showMention({ line, text, date, sources, stale }: Mention): Line[] {
  const origins = sources.map(({ date, id, path, title, by }) =>
    [title ? `${date} ${title}` : date, by, path ? `${path}#${id}` : `entry ${id}`].filter(Boolean).join(", "),
  );
  if (origins.length === 0 && date) origins.push(`${date}, by git history`);
  return [
    [styled("dim", `  ${line}: `), text, styled("yellow", stale ? ` (stale: ${stale})` : "")],
    ...origins.map((origin) => [styled("dim", `      ${origin}`)]),
  ];
}

/** The file may have been deleted. */
function findMentions(project: Project, pages: Page[], file: string): { articles: Mentioning[]; incomplete?: string } {
  const repository = findRepository(project);
  const names = [relativePath(project.root, file), ...(repository ? formerNames(repository, file) : [])];
  const ids = new Set([...names.flatMap((name) => idsOf(project, name)), ...declaredIn(readCode(file))]);
  const entries = new Map(readEntries(project).entries.map((entry) => [entry.id, entry]));
  const pushed = findPushed(project, file);
  const found = pages.flatMap((page) => findCiting(page, file, ids, pushed.get(page.file)));
  const { stale, incomplete } = findStale(project, found);
  const unsourced = found.flatMap(({ citing }) => citing).filter(({ block }) => block.sources.length === 0);
  const dates = repository && dateLines(repository, unsourced);

  const mentionOf = (page: Page, citing: CitingBlock): Mention => {
    const { block } = citing;
    const sources = labelledBlock(block).sources.map(({ date, id }) => ({
      date,
      id,
      ...describe(project, entries.get(id)),
    }));
    const days = sources.map(({ date }) => date).sort();
    const messages = stale.filter((place) => isInBlock(page, block, place)).map(({ message }) => message);
    const { amended: _, ...labels } = block.labels;
    const text = oneLine(`${block.words} ${renderLabels(labels)}`);
    const date = days.at(-1) ?? dates?.get(citing);
    return { line: block.start + 1, text, date, sources, stale: messages.join(" ") || undefined };
  };
  const articles = found.map((page) => ({
    path: relativePath(project.root, page.file),
    title: describePage(page).title,
    lines: page.citing.map((citing) => mentionOf(page, citing)),
  }));
  const ofOtherWikis = [...pushed.values()].filter(({ path }) => !articles.some((own) => own.path === path));
  return { articles: [...articles, ...ofOtherWikis], incomplete };
}

/** By a page's file, the lines that an agent may be given on opening `file`, however little room a push has. */
function findPushed(project: Project, file: string): Map<string, Mentioning> {
  const pushed = new Map<string, Mentioning>();
  const matches = withLookups(project, (lookups) => lookups.flatMap((lookup) => matchFile(lookup, file)));
  for (const { lookup, path: page, digest, passages } of matches) {
    const wanted = new Set(passages.flatMap(({ line, needs }) => [line, ...needs]));
    const lines = digest.passages
      .filter(({ line }) => wanted.has(line))
      .map(({ line, words, labels }) => {
        return { line, text: oneLine(`${words} ${labels}`), sources: [], stale: lookup.staleReason(page, words) };
      });
    const pageFile = path.join(lookup.project.knowledgeDir, page);
    pushed.set(pageFile, { path: relativePath(project.root, pageFile), title: digest.title, lines });
  }
  return pushed;
}

/** The current folder wins, unless only the root has, or once had, such a file. */
function resolveFile(project: Project, given: string, cwd: string): string {
  const bare = given.replace(/:\d+(?::\d+)?$/, "");
  const candidates = [cwd, project.root].map((dir) => realPath(path.resolve(dir, bare)));
  const inside = candidates.filter((file) => isInside(project.root, file) && file !== project.root);
  const wasTracked = (file: string): boolean => lastChanged(project, file) !== undefined;
  const file = inside.find((each) => fs.existsSync(each)) ?? inside.find(wasTracked) ?? inside.at(-1);
  if (file) return file;
  throw new UserError(`"${given}" is not a path inside ${project.root}. Name a source file of the project.`);
}

function formerNames(repository: Repository, file: string): string[] {
  if (isFolder(file)) return [];
  // Git also follows a copy, whose original is another file.
  return listEarlierPaths(repository.project, file)
    .filter((name) => !fs.existsSync(path.join(repository.root, name)))
    .map((name) => fromRoot(repository, name));
}

/** The tails of a path, less those that are the whole path of another file: `README.md` is not `docs/README.md`. */
function idsOf(project: Project, name: string): string[] {
  return tailsOf(name).filter((id, index) => index === 0 || !fs.existsSync(path.join(project.root, id)));
}

/** The page, if it cites one of `ids`, links to `file` or is pushed for it, with the places where it does. */
function findCiting(page: Page, file: string, ids: Set<string>, pushed?: Mentioning) {
  const name = path.basename(file);
  const mayLink = page.text.includes(name) || page.text.includes(encodeURI(name));
  if (!pushed && !mayLink && !possibleCitations(page.text).some((citation) => ids.has(idOf(citation)))) return [];
  const citing = everyBlock(articleOf(page)).flatMap((block): CitingBlock | [] => {
    const spans = block.spans.filter(({ text }) => citationsIn(text).some((citation) => ids.has(idOf(citation))));
    const links = block.links.filter(({ target }) => path.join(path.dirname(page.file), target) === file);
    const cited = [...spans, ...links.map(({ line }) => ({ line, text: name }))].sort((a, b) => a.line - b.line);
    const opening = { line: block.start + 1, text: block.words.split("\n")[0] ?? "" };
    const isPushed = block.kind !== "table" && pushed?.lines.some(({ line }) => line === opening.line);
    const first = cited[0] ?? (isPushed && (block.spans[0] ?? opening));
    return first ? { block, text: articleOf(page).lines[first.line - 1] ?? "", span: first.text } : [];
  });
  return citing.length > 0 ? [{ ...page, citing }] : [];
}

/** The day on which each committed line was first written. */
function dateLines(repository: Repository, lines: Citing[]): Map<Citing, string | undefined> {
  const writersOf = findWriters(repository, lines);
  const firsts = lines.flatMap((line) => writersOf(line).slice(-1));
  const commits = describeCommits(repository, firsts);
  return new Map(lines.map((line) => [line, commits.get(writersOf(line).at(-1) ?? "")?.date]));
}

function describe(project: Project, entry: Entry | undefined): Omit<Origin, "date" | "id"> {
  if (!entry || isRetracted(entry)) return {};
  return { path: relativePath(project.root, entry.file), title: entry.title, by: entry.meta?.by };
}

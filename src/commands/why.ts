// `cwm why`: what the wiki says about one source file.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isInside, realPath, relativePath } from "../base/files.ts";
import { oneLine } from "../base/text.ts";
import { type Citing, findWriters } from "../code/removals.ts";
import { fromRoot, openRepository, type Repository } from "../code/repository.ts";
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

export function run(call: Call): Result {
  const project = currentProject(call);
  const { pages, skipped } = readWikiPages(project);
  warnSkipped(call, skipped);
  const result = why(project, pages, call.args[0] ?? "", call.cwd);
  if (result.incomplete) call.warn(result.incomplete);
  return { value: result, lines: showWhy(result) };
}

function showWhy({ path, exists, articles }: Why): Line[] {
  if (articles.length === 0) {
    return [
      `No article cites ${path}${exists ? "" : ", and there is no such file"}. cwm search also looks in the logs.`,
    ];
  }
  return articles.flatMap((article): Line[] => [
    [styled("cyan", article.path), "  ", styled("bold", article.title)],
    ...article.lines.flatMap(({ line, text, date, sources, stale }): Line[] => {
      const origins = sources.map(({ date, id, path, title, by }) =>
        [title ? `${date} ${title}` : date, by, path ? `${path}#${id}` : `entry ${id}`].filter(Boolean).join(", "),
      );
      if (origins.length === 0 && date) origins.push(`${date}, by git history`);
      return [
        [styled("dim", `  ${line}: `), text, styled("yellow", stale ? ` (stale: ${stale})` : "")],
        ...origins.map((origin) => [styled("dim", `      ${origin}`)]),
      ];
    }),
  ]);
}

/** `path` is the log's, from the root. Only `date` and `id` are known of an entry that no log holds. */
type Source = { date: string; id: string; path?: string; title?: string; by?: string };
/** A block of an article, or a row of a table. `date` is its newest source's, else that of the commit that wrote it. */
type Mention = { line: number; text: string; date?: string; sources: Source[]; stale?: string };
type Why = {
  path: string;
  exists: boolean;
  articles: { path: string; title: string; lines: Mention[] }[];
  incomplete?: string;
};
type Pushed = { file: string; title: string; lines: Mention[] };
/** A block, and the line in it that first cites the file. */
type Passage = { block: Block; citing: Citing };

/** `given` is a path from `cwd` or from the root; the file may have been deleted. */
function why(project: Project, pages: Page[], given: string, cwd: string): Why {
  const file = resolveFile(project, given, cwd);
  const repository = openRepository(project);
  const names = [relativePath(project.root, file), ...("head" in repository ? formerNames(repository, file) : [])];
  const ids = new Set([...names.flatMap((name) => idsOf(project, name)), ...declaredIn(readCode(file))]);
  const logged = readEntries(project).entries;
  const entries = new Map(logged.map((entry) => [entry.id, entry]));
  const pushed = findPushed(project, file);
  const found = withoutRetracted(project, pages).flatMap((page) =>
    findPassages(page, file, ids, pushed.get(page.file)),
  );
  const { stale, incomplete } = findStale(project, found);
  const unsourced = found.flatMap(({ passages }) => passages).filter(({ block }) => block.sources.length === 0);
  const dates =
    "head" in repository
      ? dateLines(
          repository,
          unsourced.map(({ citing }) => citing),
        )
      : undefined;

  const articles = found.map((page) => {
    const mentions = page.passages.map(({ block, citing }): Mention => {
      const cited = block.kind === "row" ? (block.parent ?? block).sources : block.sources;
      const sources = cited.map(({ date, id }) => ({ date, id, ...describe(project, entries.get(id)) }));
      const flags = stale.filter(({ file, line }) => file === page.file && line > block.start && line <= block.end);
      const { amended: _, ...labels } = block.labels;

      return {
        line: block.start + 1,
        text: oneLine(`${block.words} ${renderLabels(labels)}`),
        date:
          cited
            .map(({ date }) => date)
            .sort()
            .at(-1) ?? dates?.get(citing),
        sources,
        stale: flags.map(({ message }) => message).join(" ") || undefined,
      };
    });
    return { path: relativePath(project.root, page.file), title: describePage(page).title, lines: mentions };
  });
  // The lines of other wikis.
  const others = [...pushed.values()].filter((each) => !found.some((page) => page.file === each.file));
  return {
    path: relativePath(project.root, file),
    exists: fs.existsSync(file),
    articles: [
      ...articles,
      ...others.map(({ file, title, lines }) => ({ path: relativePath(project.root, file), title, lines })),
    ],
    incomplete,
  };
}

/** By page, the lines that an agent may be given on opening the file, however little room a push has. */
function findPushed(project: Project, file: string): Map<string, Pushed> {
  const matches = withLookups(project, (lookups) => lookups.flatMap((lookup) => matchFile(lookup, file)));
  return new Map(
    matches.map(({ lookup, path: page, digest, passages }) => {
      const wanted = new Set(passages.flatMap(({ line, needs }) => [line, ...needs]));
      const lines = digest.passages
        .filter(({ line }) => wanted.has(line))
        .map(({ line, words, labels }) => ({
          line,
          text: oneLine(`${words} ${labels}`),
          sources: [],
          stale: lookup.staleReason(page, words),
        }));
      const pushed = { file: path.join(lookup.project.knowledgeDir, page), title: digest.title, lines };
      return [pushed.file, pushed];
    }),
  );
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
  if (fs.statSync(file, { throwIfNoEntry: false })?.isDirectory()) return [];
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
function findPassages(page: Page, file: string, ids: Set<string>, pushed?: Pushed): (Page & { passages: Passage[] })[] {
  const name = path.basename(file);
  const mayLink = page.text.includes(name) || page.text.includes(encodeURI(name));
  if (!pushed && !mayLink && !possibleCitations(page.text).some((citation) => ids.has(idOf(citation)))) return [];
  const passages = everyBlock(articleOf(page)).flatMap((block) => {
    const spans = block.spans.filter(({ text }) => citationsIn(text).some((citation) => ids.has(idOf(citation))));
    const links = block.links.filter(({ target }) => path.join(path.dirname(page.file), target) === file);
    const cited = [...spans, ...links.map(({ line }) => ({ line, text: name }))].sort((a, b) => a.line - b.line);
    const opening = { line: block.start + 1, text: block.words.split("\n")[0] ?? "" };
    const isPushed = block.kind !== "table" && pushed?.lines.some(({ line }) => line === opening.line);
    const first = cited[0] ?? (isPushed && (block.spans[0] ?? opening));
    return first ? { block, citing: { text: articleOf(page).lines[first.line - 1] ?? "", span: first.text } } : [];
  });
  return passages.length > 0 ? [{ ...page, passages }] : [];
}

/** The day on which each committed line was first written. */
function dateLines(repository: Repository, lines: Citing[]): Map<Citing, string | undefined> {
  const writersOf = findWriters(repository, lines);
  const commits = describeCommits(
    repository,
    lines.flatMap((line) => writersOf(line).slice(-1)),
  );
  return new Map(lines.map((line) => [line, commits.get(writersOf(line).at(-1) ?? "")?.date]));
}

function describe(project: Project, entry: Entry | undefined): Omit<Source, "date" | "id"> {
  if (!entry || isRetracted(entry)) return {};
  return { path: relativePath(project.root, entry.file), title: entry.title, by: entry.meta?.by };
}

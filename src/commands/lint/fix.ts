// The plan of `cwm lint --fix`: it mends only what has one right answer, and nothing that is curated.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { relativePath } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { escapeRegExp, overlaps, spliceAll } from "../../base/text.ts";
import { findRenames } from "../../code/removals.ts";
import { findStale, type StaleLine } from "../../code/stale.ts";
import { listDeleted } from "../../git/log.ts";
import { readWiki } from "../../project/articles.ts";
import { type Logs, readDays } from "../../project/logs.ts";
import { editFile, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { citationsIn } from "../../text/citations.ts";
import { parseArticle } from "../../wiki/article.ts";
import { replaceStretches } from "../../wiki/article-edit.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { literalPathOf } from "../../wiki/guards.ts";
import { displayPath, pageKey } from "../../wiki/layout.ts";
import { createResolver, nameKey, placesFor } from "../../wiki/links.ts";
import { type Entry, parseLog } from "../../wiki/log.ts";
import { renderComment, renderWritten } from "../../wiki/log-comments.ts";
import { insertMarks } from "../../wiki/log-edit.ts";
import type { Link } from "../../wiki/markdown.ts";
import {
  findLinks,
  followGuards,
  isBare,
  listEditPatterns,
  type Names,
  type Respelling,
  readNames,
  respell,
  spell,
} from "../mv/links.ts";
import type { ArticleFile } from "../mv/rewrite.ts";

/** `line` counts from 1. */
export type Fix = { path: string; line: number; from: string; to: string };

export function planFixes(project: Project): { changes: Change[]; fixes: Fix[] } {
  const pages = readWiki(project).pages.filter(
    ({ file, exact }) => exact !== undefined && project.files.info(treePath(project, file))?.kind === "file",
  );
  const texts = pages.map(({ file, exact = "" }) => ({ file, article: parseArticle(exact) }));
  const { stale } = findStale(project, pages);
  const inGuards = mendGuards(project, texts);
  const isFree = ({ file, line, from }: Mend): boolean =>
    !inGuards.some((other) => other.file === file && other.line === line && other.from === from);
  const inClaims = texts.flatMap((text) => mendPaths(text, stale)).filter(isFree);
  const all = [...mendLinks(project, texts), ...inGuards, ...inClaims];
  const mended = texts.flatMap((text) => {
    const mends = all.filter((mend) => mend.file === text.file && mayTouch(text, mend));
    return mends.length > 0 ? { ...text, mends: mends.sort((a, b) => a.line - b.line || a.from - b.from) } : [];
  });
  const changes = mended.map(({ file, article, mends }) =>
    editFile(project, file, () => replaceStretches(article, mends)),
  );
  return {
    changes: [...changes, ...changesToKeepCompiled(project, changes)],
    fixes: mended.flatMap(({ file, mends }) =>
      mends.map(({ line, old, text }) => ({ path: displayPath(project, file), line: line + 1, from: old, to: text })),
    ),
  };
}

function mayTouch({ article: { curated, conflict } }: ArticleFile, { line }: Mend): boolean {
  return !curated.fault && conflict === undefined && !overlaps(curated.ranges, { start: line, end: line + 1 });
}

function mendGuards(project: Project, texts: ArticleFile[]): Mend[] {
  const { root } = project;
  const named = texts.flatMap(({ article }) => listEditPatterns(article).map(({ pattern }) => literalPathOf(pattern)));
  const gone = named.map((name) => path.join(root, name)).filter((file) => !fs.existsSync(file));
  const renames = findRenames(project, gone);
  const movedTo = (name: string): string | undefined => {
    const now = renames.get(path.join(root, name));
    return now && relativePath(root, now);
  };
  return texts.flatMap(({ file, article }) => followGuards(article, movedTo).map((mend) => ({ ...mend, file })));
}

/** What follows the path in its code span, such as `:12`, stays. */
function mendPaths({ file, article }: ArticleFile, stale: StaleLine[]): Mend[] {
  return stale.flatMap(({ file: holder, line, span, renamedTo }) => {
    const [cited] = citationsIn(span);
    if (holder !== file || !renamedTo || cited?.kind !== "path") return [];
    const oldPath = new RegExp(`(?:\\.\\./)*${escapeRegExp(cited.key)}`);
    const text = span.replaceAll("\\", "/").replace(oldPath, () => renamedTo.replace(/\/$/, ""));
    const places = article.lines[line - 1]?.matchAll(new RegExp(`(?<=\` ?)${escapeRegExp(span)}(?= ?\`)`, "g")) ?? [];
    const mend = { file, line: line - 1, old: span, text };
    return [...places].map(({ index }) => ({ ...mend, from: index, to: index + span.length }));
  });
}

// The links that have one right answer: git saw their file renamed, or only their letter case is wrong.

type Mend = Respelling & { file: string };
type Found = ArticleFile & { link: Link };

function mendLinks(project: Project, texts: ArticleFile[]): Mend[] {
  const names = readNames(project);
  const mend = ({ file, article, link }: Found, target: string): Mend[] => {
    const replacement = target !== link.target && respell(article, link, { target, anchor: link.anchor });
    return replacement ? [{ ...replacement, file }] : [];
  };
  const links = texts.flatMap((text) => findLinks(text.article).map((link) => ({ ...text, link })));
  const placed = links
    .filter(({ link }) => link.range && link.target)
    .map((found) => ({ found, file: fileOf(project, names, found) }));
  const recased = placed.flatMap(({ found, file }) =>
    file && isOnlyOne(project, names, found.link, file) ? mend(found, recase(found.link.target, file)) : [],
  );
  const broken = placed.flatMap(({ found, file }) => (file ? [] : found));
  const followed = [...findMoved(project, names, broken)].flatMap(([found, file]) =>
    mend(found, spell(names, found.link, found.file, file)),
  );
  return [...recased, ...followed];
}

/** Links to pages resolve in any letter case. This forgives it for other files too. */
function fileOf(project: Project, { resolve }: Names, { file, link }: Found): string | undefined {
  return resolve(file, link) ?? placesFor(project, file, link).flatMap((place) => filesLike(project, place))[0];
}

/** The files of the project whose path is the given one in some letter case. */
function filesLike(project: Project, file: string): string[] {
  let found = [""];
  for (const wanted of treePath(project, file).toLowerCase().split("/")) {
    const inFolders = found.flatMap((folder) =>
      project.files.list(folder).map(({ name }) => path.posix.join(folder, name)),
    );
    found = inFolders.filter((each) => path.posix.basename(each).toLowerCase() === wanted);
  }
  return found.map((each) => path.join(project.root, each));
}

function isOnlyOne(project: Project, { countNamed }: Names, link: Link, file: string): boolean {
  if (recase(link.target, file) === link.target) return false;
  return filesLike(project, file).length < 2 && !(isBare(link) && countNamed(file) > 1);
}

/** The target, with each of its last names in the letter case of the file's path. */
function recase(target: string, file: string): string {
  const real = file.split(path.sep);
  const names = target.split("/").map((name, index, all) => {
    const own = real.at(index - all.length) ?? "";
    const like = /\.md$/i.test(name) ? own : own.replace(/\.md$/i, "");
    return pageKey(like) === pageKey(name) && like.normalize() !== name.normalize() ? like : name;
  });
  return names.join("/");
}

/** The file that each broken link meant, where git saw that file renamed, or the page that holds the link. */
function findMoved(project: Project, { resolve }: Names, broken: Found[]): Map<Found, string> {
  const departed = broken.length > 0 ? listDeleted(project, project.knowledgeDir) : [];
  const departedByName = groupBy(departed, nameKey);
  const namedLike = (name: string): string[] => departedByName.get(nameKey(name)) ?? [];
  const resolveDeparted = createResolver(project, departed, () => false);
  const meantBy = ({ file, link }: Found): string[] => {
    if (isBare(link)) return namedLike(link.target);
    const page = resolveDeparted(file, link);
    return page ? [page] : placesFor(project, file, link).slice(-1);
  };
  const cases = broken.map((found) => ({ found, meant: meantBy(found), formerHomes: namedLike(found.file) }));
  const oldFiles = cases.flatMap(({ meant, formerHomes }) => [...meant, ...formerHomes]);
  const renames = findRenames(project, oldFiles);
  const moved = new Map<Found, string>();
  for (const { found, meant, formerHomes } of cases) {
    const homes = formerHomes.filter((home) => renames.get(home) === found.file);
    const [file, rival] = new Set([
      ...meant.flatMap((old) => renames.get(old) ?? []),
      ...homes.flatMap((home) => resolve(home, found.link) ?? []),
    ]);
    if (file && !rival) moved.set(found, file);
  }
  return moved;
}

/** The changes alter words within blocks. A block that compile wrote is still known as compiled afterwards. */
function changesToKeepCompiled(project: Logs, changes: Change[]): Change[] {
  const reworded = changes.flatMap(({ before, after }) => {
    const { blocks } = parseArticle(after ?? "");
    return parseArticle(before ?? "").blocks.flatMap(({ words, sources }, index) => {
      const [was, print] = [fingerprint(words), fingerprint(blocks[index]?.words ?? "")];
      return was === print ? [] : sources.map(({ date }) => ({ date, was, print }));
    });
  });
  const marksFor = ({ written = [] }: Entry): string[] => {
    const now = written.flatMap(({ print, notes }) =>
      reworded.filter(({ was }) => was === print).map((block) => ({ print: block.print, notes })),
    );
    return now.length > 0 ? [renderComment("mended", { wrote: renderWritten(now) })] : [];
  };
  const logs = new Set(readDays(project, reworded).flatMap((entry) => (marksFor(entry).length > 0 ? entry.file : [])));
  return [...logs].map((file) =>
    editFile(project, file, (log) => {
      const entries = parseLog(file, log).filter((entry) => marksFor(entry).length > 0);
      const splices = entries.map((entry) => insertMarks(entry, marksFor(entry)));
      return log && spliceAll(log, splices);
    }),
  );
}

// The plan of `cwm lint --fix`: it mends only what has one right answer, and nothing that is curated.

import type { Change } from "../../base/changes.ts";
import { escapeRegExp, overlaps } from "../../base/text.ts";
import { findStale, type StaleLine } from "../../code/stale.ts";
import { readWiki } from "../../project/articles.ts";
import { editFile, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { citationsIn } from "../../text/citations.ts";
import { parseArticle } from "../../wiki/article.ts";
import { replaceStretches } from "../../wiki/article-edit.ts";
import { displayPath } from "../../wiki/layout.ts";
import { changesToKeepCompiled } from "../mv/logs.ts";
import type { Text } from "../mv/rewrite.ts";
import { type Mend, mendLinks } from "./fix-links.ts";

/** `line` counts from 1. */
export type Fix = { path: string; line: number; from: string; to: string };

export function planFixes(project: Project): { changes: Change[]; fixes: Fix[] } {
  const pages = readWiki(project).pages.filter(
    ({ file, exact }) => exact !== undefined && project.files.info(treePath(project, file))?.kind === "file",
  );
  const texts = pages.map(({ file, exact = "" }) => ({ file, article: parseArticle(exact) }));
  const { stale } = findStale(project, pages);
  const all = [...mendLinks(project, texts), ...texts.flatMap((text) => mendPaths(text, stale))];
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

function mayTouch({ article: { curated, conflict } }: Text, { line }: Mend): boolean {
  return !curated.fault && conflict === undefined && !overlaps(curated.ranges, { start: line, end: line + 1 });
}

/** What follows the path in its code span, such as `:12`, stays. */
function mendPaths({ file, article }: Text, stale: StaleLine[]): Mend[] {
  return stale.flatMap(({ file: holder, line, span, renamedTo }) => {
    const [cited] = citationsIn(span);
    if (holder !== file || !renamedTo || cited?.kind !== "path") return [];
    const oldPath = new RegExp(`(?:\\.\\./)*${escapeRegExp(cited.key)}`);
    const text = span.replaceAll("\\", "/").replace(oldPath, () => renamedTo.replace(/\/$/, ""));
    const places = article.lines[line - 1]?.matchAll(new RegExp(`(?<=\` ?)${escapeRegExp(span)}(?= ?\`)`, "g")) ?? [];
    return [...places].map(({ index }) => ({
      file,
      line: line - 1,
      from: index,
      to: index + span.length,
      old: span,
      text,
    }));
  });
}

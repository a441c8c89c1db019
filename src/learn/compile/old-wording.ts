import type { Change } from "../../base/changes.ts";
import { clip, oneLine, overlaps, toLf } from "../../base/text.ts";
import { readIndex } from "../../project/pages.ts";
import { parseArticle } from "../../wiki/article.ts";
import { stripSources } from "../../wiki/sources.ts";
import type { Workspace } from "./check.ts";
import type { Edit } from "./plan.ts";

/** A line that still says what a plan replaced. `locked`: it is in the index or a curated block. */
export type OldWording = { path: string; line: number; text: string; locked: boolean };

/** Shorter text than this turns up by chance. */
const MIN_OLD_CHARS = 6;
const MAX_LINE_CHARS = 300;

export function findOldWording({ wiki, pages }: Workspace, edits: Edit[], changes: Change[]): OldWording[] {
  const replaced = edits
    .flatMap((edit) =>
      edit.op === "replace" && !oneLine(edit.text).includes(oneLine(edit.old)) ? oneLine(edit.old) : [],
    )
    .filter((old) => old.length >= MIN_OLD_CHARS);
  if (replaced.length === 0) return [];
  const index = readIndex(wiki);
  return [...pages, ...(index && "text" in index ? [index] : [])].flatMap((page) => {
    const text = toLf(changes.find(({ file }) => file === page.file)?.after ?? page.text);
    if (!replaced.some((old) => text.includes(old))) return [];
    const curated = parseArticle(text).curated.ranges;
    return text.split("\n").flatMap((line, at) => {
      if (!replaced.some((old) => line.includes(old))) return [];
      const locked = page === index || overlaps(curated, { start: at, end: at + 1 });
      return { path: page.path, line: at + 1, text: clip(stripSources(line).trim(), MAX_LINE_CHARS), locked };
    });
  });
}

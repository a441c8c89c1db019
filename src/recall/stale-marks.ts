// Stale lines, as the worker last found them. Hooks read this, so it starts no git and loads no parser.

import { diskTree } from "../base/file-tree.ts";
import { hash } from "../base/hash.ts";
import { lettersOf, oneLine } from "../base/text.ts";
import { headStamp } from "../git/head.ts";
import type { Logs } from "../project/logs.ts";
import { readIndex } from "../project/pages.ts";
import { readCache } from "../project/state.ts";
import { LINE_LEAD } from "../wiki/fingerprint.ts";
import { stripLabels, stripSources } from "../wiki/sources.ts";
import { UNCHECKED } from "./shown.ts";

/** `reasons` is by a page's path, then by `keyOf` a line or block. The stamps tell what they were worked out from. */
export type StaleMarks = {
  head?: string;
  /** The stamp of the last check, even if git failed in it. */
  tried?: string;
  stamp?: string;
  reasons: Record<string, Record<string, string>>;
};
/** For each code span of the last check, the files that bore it out, and the version that each had then. */
export type Grounds = { places: [string, string[]][]; versions: Record<string, string> };
/** `page` is a path below the wiki folder. `text` is a whole line or block, with or without its labels and sources. */
export type StaleReason = (page: string, text: string) => string | undefined;

export const STALE_MARKS = "stale.json";
export const GROUNDS = "grounds.json";

/** A mark goes with the words, so an edit cannot move it to another line. */
export function keyOf(text: string): string {
  const lines = text.split("\n").map((line) => line.replace(LINE_LEAD, ""));
  return hash(lettersOf(stripLabels(stripSources(lines.join("\n")))), 12);
}

export const spansIn = (text: string): string[] =>
  [...text.matchAll(/`([^`\n]+)`/g)].map(([, span = ""]) => oneLine(span));

export function readStaleMarks(project: Logs & { mainRoot?: string }): StaleReason {
  let marks: StaleMarks | undefined;
  let isUnchecked: ((text: string) => boolean) | undefined;
  return (page, text) => {
    marks ??= readCache<StaleMarks>(project, STALE_MARKS) ?? borrowMarks(project);
    const reason = marks.reasons[page]?.[keyOf(text)];
    if (reason || !marks.head || !text.includes("`")) return reason;
    isUnchecked ??= marks.head === headStamp(project.root) ? () => false : compareGrounds(project);
    return isUnchecked(text) ? UNCHECKED : undefined;
  };
}

/** A new worktree has no marks yet, and may serve one session only. What is stale in the main one may be so here. */
function borrowMarks(project: Logs & { mainRoot?: string }): StaleMarks {
  const { reasons = {} } = readCache<StaleMarks>({ ...project, root: project.mainRoot ?? "" }, STALE_MARKS) ?? {};
  for (const page of Object.values(reasons)) for (const key of Object.keys(page)) page[key] = UNCHECKED;
  return { reasons };
}

/**
 * After a pull, a commit or a switch, the marks lag until the worker has run. That may affect a text with a span that
 * the last check did not see, or whose files have changed since.
 */
function compareGrounds(project: Logs): (text: string) => boolean {
  const { places = [], versions = {} } = readCache<Grounds>(project, GROUNDS) ?? {};
  const placesOf = new Map(places);
  const disk = diskTree(project.root);
  const hasChanged = (place: string): boolean => disk.info(place)?.version !== versions[place];
  // Between its backticks, a block of code is one piece too.
  return (text) =>
    spansIn(text).some((span) => !placesOf.has(span)) ||
    text.split("`").some((piece) => placesOf.get(oneLine(piece))?.some(hasChanged));
}

/** Whether HEAD or the wiki has changed since the worker last looked for stale lines. */
export function isStaleCheckDue(project: Logs, articles: number, version: string | undefined): boolean {
  const stamp = stampOf(project, articles, version);
  return stamp !== undefined && stamp !== readCache<StaleMarks>(project, STALE_MARKS)?.tried;
}

/** Changes with HEAD and with `versionOfPages`. Undefined if nothing can be stale. */
export function stampOf(project: Logs, articles: number, version: string | undefined): string | undefined {
  const index = articles === 0 && readIndex(project);
  const namesCode = articles > 0 || (index && "text" in index && index.text.includes("`"));
  const head = namesCode ? headStamp(project.root) : undefined;
  return head === undefined ? undefined : hash(`${head} ${version ?? Date.now()}`);
}

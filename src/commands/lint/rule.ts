import type { LinkedPage } from "../../project/graph.ts";
import type { Project } from "../../project/project.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";

/** All that the rules look at, read once. `pages` is the `articles` and the index. */
export type LintInput = {
  project: Project;
  pages: LinkedPage[];
  articles: LinkedPage[];
  logs: Page[];
  entries: Entry[];
  retractions: Retractions;
  skipped: Skipped[];
  now: Date;
};

/**
 * `file` is absolute and `line` counts from 1. `message` gives the cause and the cure. `target` is the name of
 * another file whose removal would cause it.
 */
export type Fault = { file: string; line: number; message: string; target?: string };

/** The faults of some blocks of a page. `messagesOf` gives one for each fault of a block. */
export function faultsIn<T extends { start: number }>(
  { file }: Page,
  blocks: T[],
  messagesOf: (block: T) => string[],
): Fault[] {
  return blocks.flatMap((block) => messagesOf(block).map((message) => ({ file, line: block.start + 1, message })));
}

/** Compile starts an article with one line, and links it only where that helps. Sessions find it all the same. */
export const isCompiled = ({ text }: Page): boolean => findSources(text).length > 0;

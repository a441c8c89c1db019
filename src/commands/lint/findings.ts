// What lint's rules are given, and what they find.

import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { findCheckout } from "../../git/checkout.ts";
import type { LinkedPage } from "../../project/graph.ts";
import type { Project } from "../../project/project.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";
import type { Call } from "../command.ts";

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

/** Undefined outside GitHub Actions. Its log shows only an annotation's text, so that names the place too. */
export function annotate({ env }: Pick<Call, "env">, { root }: Project, findings: Finding[]): string[] | undefined {
  if (env.GITHUB_ACTIONS !== "true") return undefined;
  const prefix = relativePath(findCheckout(root)?.top ?? root, root);
  const encode = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  return findings.map((finding) => {
    const file = encode(path.posix.join(prefix, finding.path), /[%\r\n:,]/g);
    const text = encode(`${finding.path}:${finding.line} ${finding.message}`, /[%\r\n]/g);
    return `::${finding.severity} file=${file},line=${finding.line},title=cwm ${finding.rule}::${text}`;
  });
}

export type Severity = "error" | "warning" | "notice";
export type Finding = { rule: string; severity: Severity; path: string; line: number; message: string };

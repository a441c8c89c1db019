// What lint's rules are given, and what they find.

import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { findCheckout } from "../../git/checkout.ts";
import type { LinkedPage } from "../../project/graph.ts";
import type { Project } from "../../project/project.ts";
import type { Block } from "../../wiki/article.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Retractions } from "../../wiki/retraction.ts";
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
};

/**
 * `file` is absolute and `line` counts from 1. `message` gives the cause and the cure. `target` is the name of
 * another file whose removal would cause it.
 */
export type Fault = { file: string; line: number; message: string; target?: string };

/** A fault of a whole file. */
export const faultOf = ({ file }: { file: string }, message: string): Fault => ({ file, line: 1, message });

export function faultOfEntry({ file, start }: Entry, message: string): Fault {
  return { file, line: start + 1, message };
}

/** The faults of some blocks of a page. `messagesOf` gives one for each fault of a block. */
export function faultsIn({ file }: Page, blocks: Block[], messagesOf: (block: Block) => string[]): Fault[] {
  return blocks.flatMap((block) => messagesOf(block).map((message) => ({ file, line: block.start + 1, message })));
}

/** Undefined outside GitHub Actions. Its log shows only an annotation's text, so that names the place too. */
export function annotate({ env }: Call, { root }: Project, findings: LintFinding[]): string[] | undefined {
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
export type LintFinding = { rule: string; severity: Severity; path: string; line: number; message: string };

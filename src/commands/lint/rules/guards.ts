// A guard that stops nothing is worse than none, as the team counts on it.

import fs from "node:fs";
import path from "node:path";
import { remembering } from "../../../base/lists.ts";
import { findCheckout } from "../../../git/checkout.ts";
import { isIgnored } from "../../../git/ignored.ts";
import { listTracked } from "../../../git/work-tree.ts";
import type { Project } from "../../../project/project.ts";
import { pathMatcher, walk } from "../../../recall/guard/match.ts";
import { articleOf, type Block, statementsOf } from "../../../wiki/article.ts";
import {
  findPatternFault,
  GUARD_EXAMPLE,
  type Guard,
  guardsOf,
  hasUnreadGuard,
  literalPathOf,
} from "../../../wiki/guards.ts";
import { uncompiled } from "../../../wiki/log.ts";
import { type Fault, faultOfEntry, faultsIn, type LintInput } from "../findings.ts";

const UNREAD = `This guard cannot be read, and stops nothing. End a list item or a paragraph with it, as in: ${GUARD_EXAMPLE}`;

export function guard({ project, pages, entries }: LintInput): Fault[] {
  const listFiles = remembering((root) => [...(findCheckout(root) ? listTracked(project) : []), ...walk(root, "")]);
  const faultsOf = (words: string, isRule: boolean): string[] => {
    const patternFaults = guardsOf(words).flatMap((each) => findFaults(project, each, listFiles));
    return hasUnreadGuard(words, isRule) ? [UNREAD, ...patternFaults] : patternFaults;
  };
  const ofBlock = ({ kind, words, labels }: Block): string[] =>
    kind === "code" ? [] : faultsOf(words, "rule" in labels);
  const inPages = pages
    .filter(({ text }) => /(?:before|never)[*_]*:/i.test(text))
    .flatMap((page) => faultsIn(page, statementsOf(articleOf(page)), ofBlock));
  const inNotes = uncompiled(entries).flatMap((entry) => {
    const messages = entry.meta ? entry.notes.flatMap(({ text, kind }) => faultsOf(text, kind === "rule")) : [];
    return messages.map((message) => faultOfEntry(entry, message));
  });
  return [...inPages, ...inNotes];
}

function findFaults(project: Project, { action, patterns }: Guard, listFiles: (root: string) => string[]): string[] {
  const onlyExcepts = action === "edit" && patterns.every((pattern) => pattern.startsWith("!"));
  if (onlyExcepts) return ["This guard has only exceptions, and so can match no path. Name what it guards first."];
  return patterns.flatMap((pattern) => {
    const fault = findPatternFault(action, pattern);
    if (fault) return `The guard \`${pattern}\` stops nothing: ${fault}.`;
    if (action === "run" || namesPath(project, pattern, listFiles)) return [];
    return `The guard \`${pattern}\` matches no path of the project. Correct it or remove it; after a rename, run cwm lint --fix.`;
  });
}

/** Its wildcards may be for files that are still to come, and what git ignores may be on other machines only. */
function namesPath({ root, env }: Project, pattern: string, listFiles: (root: string) => string[]): boolean {
  const literal = literalPathOf(pattern);
  if (literal === "") return true;
  const place = path.join(root, literal);
  if (fs.existsSync(place) || listFiles(root).some(pathMatcher([pattern.replace(/^!/, "")]))) return true;
  return isIgnored(path.join(place, "file"), env);
}

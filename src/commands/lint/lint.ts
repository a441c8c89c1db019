import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { findStaleSince } from "../../code/since.ts";
import { findStale } from "../../code/stale.ts";
import { readRetractions } from "../../project/articles.ts";
import { linkPages } from "../../project/graph.ts";
import { entriesIn } from "../../project/logs.ts";
import { readLogs, readWikiPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { displayPath, isIndex } from "../../wiki/layout.ts";
import type { Fault, LintInput } from "./rule.ts";
import { conflictMarker, curatedMarker, fileName, frontmatter, secret, unreadable } from "./rules/form.ts";
import { guard } from "./rules/guards.ts";
import { brokenLink, missingBacklink, orphan } from "./rules/links.ts";
import { nearDuplicate } from "./rules/near-duplicate.ts";
import { recurring } from "./rules/recurring.ts";
import { indexOverLimit, memoryIndex, oversize, sparse } from "./rules/size.ts";
import { retracted, retractedSource, uncited, uncompiled, unconfirmed } from "./rules/sources.ts";

type Severity = "error" | "warning" | "notice";
export type Finding = { rule: string; severity: Severity; path: string; line: number; message: string };
/** `incomplete` says what could not be checked; `failed`, that a check which was asked for could not run. */
export type Report = { findings: Finding[]; incomplete: string[]; failed?: boolean };
export type Options = { structuralOnly?: boolean; since?: string; onProgress: (message: string) => void };

/** With `--since`, only the rules that a change can answer for are run, so an old fault fails nobody's pull request. */
type Rule = [name: string, severity: Severity, check: (input: LintInput) => Fault[] | Promise<Fault[]>, "since"?];

const RULES: Rule[] = [
  ["secret", "error", secret, "since"],
  ["conflict-marker", "error", conflictMarker, "since"],
  ["curated-marker", "error", curatedMarker, "since"],
  ["retracted", "error", retracted, "since"],
  ["broken-link", "error", brokenLink, "since"],
  ["retracted-source", "warning", retractedSource],
  ["index-over-limit", "warning", indexOverLimit, "since"],
  ["frontmatter", "warning", frontmatter, "since"],
  ["guard", "warning", guard, "since"],
  ["oversize", "warning", oversize, "since"],
  ["unreadable", "warning", unreadable],
  ["file-name", "warning", fileName, "since"],
  ["uncited", "warning", uncited],
  ["unconfirmed", "warning", unconfirmed],
  ["memory-index", "warning", memoryIndex],
  ["recurring", "notice", recurring],
  ["uncompiled", "notice", uncompiled],
  ["near-duplicate", "notice", nearDuplicate],
  ["orphan", "notice", orphan],
  ["sparse", "notice", sparse],
  ["missing-backlink", "notice", missingBacklink],
];
const SEVERITIES: Severity[] = ["error", "warning", "notice"];

/** Findings come gravest first, then by rule, path and line. With `since`, it makes no model call. */
export async function lint(project: Project, options: Options, now: Date): Promise<Report> {
  const { since, structuralOnly, onProgress } = options;
  onProgress("Reading the wiki");
  const input = readLintInput(project, now);
  onProgress("Checking the wiki against the code");
  const change = since === undefined ? undefined : findStaleSince(project, input.pages, since);
  const code = change ?? findStale(project, input.pages);
  const byRule = groupBy(code.stale, ({ differs }) => (differs ? "code-differs" : "stale"));
  const findings = [...byRule].map(([rule, lines]) => toFindings(project, rule, "warning", lines));
  const isNew = change?.changed ? comesFrom(change.changed) : () => true;
  for (const [name, severity, check, withSince] of RULES) {
    if (!change || withSince) findings.push(toFindings(project, name, severity, (await check(input)).filter(isNew)));
  }
  const compared =
    change || structuralOnly
      ? undefined
      : await (await import("./rules/contradiction.ts")).findContradictions(input, onProgress);
  const all = [
    ...toFindings(project, "contradiction", "warning", compared?.faults ?? []),
    ...findings.flat(),
    ...toFindings(project, "touched", "notice", change?.touched ?? []),
  ];
  return {
    findings: all.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)),
    incomplete: [code.incomplete, compared?.incomplete].filter((each) => each !== undefined),
    failed: code.failed || compared?.failed,
  };
}

function readLintInput(project: Project, now: Date): LintInput {
  const read = readWikiPages(project);
  const { pages } = linkPages(project, read);
  const logs = readLogs(project);
  return {
    project,
    pages,
    articles: pages.filter((page) => !isIndex(page)),
    logs: logs.pages,
    entries: entriesIn(project, logs.pages),
    retractions: readRetractions(project, pages),
    skipped: [...read.skipped, ...logs.skipped],
    now,
  };
}

function toFindings(project: Project, rule: string, severity: Severity, faults: Fault[]): Finding[] {
  const findings = faults.map(({ file, line, message }) => ({
    rule,
    severity,
    path: displayPath(project, file),
    line,
    message,
  }));
  return [...new Map(findings.map((each) => [`${each.path}:${each.line} ${each.message}`, each])).values()];
}

/** A fault comes from a change to its own file, or to the one that it points at. */
function comesFrom(changed: Set<string>): (fault: Fault) => boolean {
  const nameOf = (file: string): string => path.basename(file).toLowerCase().replace(/\.md$/, "");
  const names = new Set([...changed].map(nameOf));
  return ({ file, target }) => changed.has(file) || (target !== undefined && names.has(nameOf(target)));
}

import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { findStaleSince } from "../../code/since.ts";
import { findStale, type StaleLine } from "../../code/stale.ts";
import { readRetractions } from "../../project/articles.ts";
import { linkPages } from "../../project/graph.ts";
import { entriesIn } from "../../project/logs.ts";
import { readLogs, readWikiPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { displayPath, isIndex } from "../../wiki/layout.ts";
import type { Fault, LintInput, Rule, Severity } from "./rule.ts";
import { conflictMarker, curatedMarker, fileName, frontmatter, secret, unreadable } from "./rules/form.ts";
import { guard } from "./rules/guards.ts";
import { brokenLink, missingBacklink, orphan } from "./rules/links.ts";
import { nearDuplicate } from "./rules/near-duplicate.ts";
import { recurring } from "./rules/recurring.ts";
import { indexOverLimit, memoryIndex, oversize, sparse } from "./rules/size.ts";
import { retracted, retractedSource, uncited, uncompiled, unconfirmed } from "./rules/sources.ts";

export type Finding = { rule: string; severity: Severity; path: string; line: number; message: string };
/** `incomplete` says what could not be checked; `failed`, that a check which was asked for could not run. */
export type Report = { findings: Finding[]; incomplete: string[]; failed?: boolean };
export type Options = { structuralOnly?: boolean; since?: string; onProgress: (message: string) => void };

const ERRORS = [secret, conflictMarker, curatedMarker, retracted, brokenLink];
const WARNINGS = [
  retractedSource,
  indexOverLimit,
  frontmatter,
  guard,
  oversize,
  unreadable,
  fileName,
  uncited,
  unconfirmed,
  memoryIndex,
];
const NOTICES = [recurring, uncompiled, nearDuplicate, orphan, sparse, missingBacklink];
const SEVERITIES: Severity[] = ["error", "warning", "notice"];

/** Findings come gravest first, then by rule, path and line. */
export async function lint(project: Project, options: Options, now: Date): Promise<Report> {
  options.onProgress("Reading the wiki");
  const input = readLintInput(project, now);
  options.onProgress("Checking the wiki against the code");
  const report = options.since === undefined ? await lintAll(input, options) : await lintSince(input, options.since);
  report.findings.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
  return report;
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

function toFindings({ project }: LintInput, rule: string, severity: Severity, faults: Fault[]): Finding[] {
  const findings = faults.map(({ file, line, message }) => ({
    rule,
    severity,
    path: displayPath(project, file),
    line,
    message,
  }));
  return [...new Map(findings.map((each) => [`${each.path}:${each.line} ${each.message}`, each])).values()];
}

function staleFindings(input: LintInput, stale: StaleLine[]): Finding[] {
  const byRule = groupBy(stale, ({ differs }) => (differs ? "code-differs" : "stale"));
  return [...byRule].flatMap(([rule, lines]) => toFindings(input, rule, "warning", lines));
}

async function apply(
  input: LintInput,
  rules: Rule[],
  keep: (fault: Fault) => boolean = () => true,
): Promise<Finding[]> {
  const found = rules.map(async ({ name, severity, check }) =>
    toFindings(input, name, severity, (await check(input)).filter(keep)),
  );
  return (await Promise.all(found)).flat();
}

async function lintAll(input: LintInput, { structuralOnly, onProgress }: Options): Promise<Report> {
  const { stale, incomplete, failed } = findStale(input.project, input.pages);
  const findings = [...staleFindings(input, stale), ...(await apply(input, [...ERRORS, ...WARNINGS, ...NOTICES]))];
  if (structuralOnly) return { findings, incomplete: incomplete ? [incomplete] : [], failed };
  const { findContradictions } = await import("./rules/contradiction.ts");
  const compared = await findContradictions(input, onProgress);
  return {
    findings: [...toFindings(input, "contradiction", "warning", compared.faults), ...findings],
    incomplete: [incomplete, compared.incomplete].filter((each) => each !== undefined),
    failed: failed || compared.failed,
  };
}

/** Only what the change answers for, so that an old fault fails nobody's pull request. It makes no model call. */
async function lintSince(input: LintInput, ref: string): Promise<Report> {
  const { stale, touched, changed, incomplete, failed } = findStaleSince(input.project, input.pages, ref);
  const nameOf = (file: string): string => path.basename(file).toLowerCase().replace(/\.md$/, "");
  const names = new Set([...(changed ?? [])].map(nameOf));
  const isNew = ({ file, target }: Fault): boolean =>
    !changed || changed.has(file) || (target !== undefined && names.has(nameOf(target)));
  return {
    findings: [
      ...staleFindings(input, stale),
      ...(await apply(input, [...ERRORS, indexOverLimit, frontmatter, guard, oversize, fileName], isNew)),
      ...toFindings(input, "touched", "notice", touched),
    ],
    incomplete: incomplete ? [incomplete] : [],
    failed,
  };
}

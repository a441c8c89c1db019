import path from "node:path";
import { groupBy } from "../../base/lists.ts";
import { count } from "../../base/text.ts";
import { findStaleSince } from "../../code/since.ts";
import { findStale } from "../../code/stale.ts";
import { withWorkTreeStore } from "../../history/work-tree-store.ts";
import { readRetractions } from "../../project/articles.ts";
import { linkPages } from "../../project/graph.ts";
import { entriesIn } from "../../project/logs.ts";
import { readLogs, readWikiPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { displayPath, isIndex } from "../../wiki/layout.ts";
import { carryOut, UNDO_HINT } from "../changes.ts";
import { type Call, currentProject, type Result, requireWiki, UsageError } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { annotate, type Fault, type LintFinding, type LintInput, type Severity } from "./findings.ts";
import { type Fix, planFixes } from "./fix.ts";
import { RULES } from "./rules/rules.ts";

type Flags = { structuralOnly?: boolean; since?: string; all?: boolean; fix?: boolean; dryRun?: boolean };

export async function run(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  if (flags.dryRun && !flags.fix) throw new UsageError("--dry-run goes with --fix. Without that, lint writes nothing.");
  const current = currentProject(call);
  // A change is judged as git has it. All else is judged as sessions get it.
  const project = requireWiki(flags.since === undefined ? current : withWorkTreeStore(current));
  const fixing = flags.fix ? await runFix(call, current) : undefined;
  const structuralOnly = flags.structuralOnly || flags.fix;
  const report = await lint(project, { ...flags, structuralOnly, onProgress: call.progress });
  const { findings, incomplete, failed } = report;
  for (const message of incomplete) call.warn(message);
  const lines: Line[] = [
    ...(fixing ? [...fixing.lines, ""] : []),
    ...(annotate(call, project, findings) ?? showFindings(findings, flags.all ?? false)),
    summarise(findings, incomplete.length > 0),
  ];
  const hasErrors = findings.some(({ severity }) => severity === "error");
  return { value: { findings, incomplete, fixed: fixing?.fixes }, lines, failed: failed || hasErrors };
}

/** What `cwm lint --fix` does before it lints, and the lines that tell of it. */
async function runFix(call: Call<Flags>, project: Project): Promise<{ fixes: Fix[]; lines: Line[] }> {
  const { dryRun } = call.flags;
  const { fixes } = await carryOut(call, project, "fix", () => planFixes(project));
  if (fixes.length === 0) return { fixes, lines: ["Nothing has one right answer, so nothing was fixed."] };
  const total = count(fixes.length, "fault");
  const lines = fixes.map(
    ({ path, line, from, to }) => `${dryRun ? "would fix" : "fixed"} ${path}:${line} ${from} → ${to}`,
  );
  const summary = dryRun ? `Would fix ${total}. Nothing was written.` : `Fixed ${total}. ${UNDO_HINT}`;
  return { fixes, lines: [...lines, summary] };
}

type Options = { structuralOnly?: boolean; since?: string; onProgress: (message: string) => void };

const SEVERITIES: Severity[] = ["error", "warning", "notice"];

/**
 * Findings come gravest first, then by rule, path and line. `incomplete` says what could not be checked; `failed`, that
 * a check which was asked for could not run. With `since`, it makes no model call.
 */
export async function lint(project: Project, options: Options) {
  const { since, structuralOnly, onProgress } = options;
  onProgress("Reading the wiki");
  const input = readLintInput(project);
  onProgress("Checking the wiki against the code");
  const change = since === undefined ? undefined : findStaleSince(project, input.pages, since);
  const code = change ?? findStale(project, input.pages);
  const byRule = groupBy(code.stale, ({ differs }) => (differs ? "code-differs" : "stale"));
  const findings = [...byRule].map(([rule, lines]) => toFindings(project, rule, "warning", lines));
  const isNew = change?.changed ? comesFrom(change.changed) : () => true;
  for (const [name, severity, check, withSince] of RULES) {
    if (!change || withSince) findings.push(toFindings(project, name, severity, (await check(input)).filter(isNew)));
  }
  const withModel = change || structuralOnly ? undefined : await import("./rules/contradiction.ts");
  const compared = await withModel?.findContradictions(input, onProgress);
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

function readLintInput(project: Project): LintInput {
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
  };
}

function toFindings(project: Project, rule: string, severity: Severity, faults: Fault[]): LintFinding[] {
  const distinct = new Map(faults.map((fault) => [`${fault.file}:${fault.line} ${fault.message}`, fault]));
  return [...distinct.values()].map(({ file, line, message }) => {
    return { rule, severity, path: displayPath(project, file), line, message };
  });
}

/** A fault comes from a change to its own file, or to the one that it points at. */
function comesFrom(changed: Set<string>): (fault: Fault) => boolean {
  const nameOf = (file: string): string => path.basename(file).toLowerCase().replace(/\.md$/, "");
  const names = new Set([...changed].map(nameOf));
  return ({ file, target }) => changed.has(file) || (target !== undefined && names.has(nameOf(target)));
}

// Lint's findings for a five-minute triage.

const COLOURS = { error: "red", warning: "yellow", notice: "dim" } as const;
const SHOWN = { error: 30, warning: 15, notice: 3 };
const MAX_OTHER_PLACES = 2;

const placeOf = (finding: LintFinding): string => `${finding.path}:${finding.line}`;

/** By rule. Unless `all`, findings with one message share a line, and a long list is cut. */
function showFindings(findings: LintFinding[], all: boolean): Line[] {
  return [...groupBy(findings, ({ rule }) => rule).values()].flatMap((group): Line[] => {
    const [{ rule, severity }] = group;
    const rows = [...groupBy(group, (finding) => (all ? placeOf(finding) : "") + finding.message).values()];
    const hidden = all ? [] : rows.splice(SHOWN[severity]).flat();
    return [
      [styled("bold", rule), styled(COLOURS[severity], ` ${count(group.length, severity)}`)],
      ...rows.map(([first, ...others]): Line => {
        const more = others.length > MAX_OTHER_PLACES ? ` and ${others.length - MAX_OTHER_PLACES} more` : "";
        const also =
          others.length > 0 ? ` Also ${others.slice(0, MAX_OTHER_PLACES).map(placeOf).join(", ")}${more}` : "";
        return [styled("cyan", `  ${placeOf(first)}`), ` ${first.message}`, styled("dim", also)];
      }),
      hidden.length > 0 && [styled("dim", `  … and ${hidden.length} more, which --all shows`)],
      "",
    ];
  });
}

/** With `incomplete`, it does not let a check that did not run pass for a clean one. */
function summarise(findings: LintFinding[], incomplete: boolean): string {
  if (findings.length === 0)
    return incomplete ? "Nothing was found, but not everything could be checked." : "No findings.";
  const amounts = SEVERITIES.map((name) => count(findings.filter(({ severity }) => severity === name).length, name));
  return `${amounts.join(", ")}.${incomplete ? " Not everything could be checked." : ""}`;
}

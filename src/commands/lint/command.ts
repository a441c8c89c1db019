import { groupBy } from "../../base/lists.ts";
import { count } from "../../base/text.ts";
import { withWorkTreeStore } from "../../history/work-tree-store.ts";
import type { Project } from "../../project/project.ts";
import { type Call, currentProject, type Result, requireWiki, UsageError } from "../command.ts";
import { type Line, styled } from "../output.ts";
import { carryOut, UNDO_HINT } from "../rewrite-wiki.ts";
import { annotate } from "./annotations.ts";
import { type Fix, planFixes } from "./fix.ts";
import { type Finding, lint } from "./lint.ts";

type Flags = { structuralOnly?: boolean; since?: string; all?: boolean; fix?: boolean; dryRun?: boolean };

export async function run(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  if (flags.dryRun && !flags.fix) throw new UsageError("--dry-run goes with --fix. Without that, lint writes nothing.");
  const current = currentProject(call);
  // A change is judged as git has it. All else is judged as sessions get it.
  const project = requireWiki(flags.since === undefined ? current : withWorkTreeStore(current));
  const fixing = flags.fix ? await runFix(call, current) : undefined;
  const structuralOnly = flags.structuralOnly || flags.fix;
  const report = await lint(project, { ...flags, structuralOnly, onProgress: call.progress }, new Date());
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
  return {
    fixes,
    lines: [
      ...fixes.map(({ path, line, from, to }) => `${dryRun ? "would fix" : "fixed"} ${path}:${line} ${from} → ${to}`),
      dryRun ? `Would fix ${total}. Nothing was written.` : `Fixed ${total}. ${UNDO_HINT}`,
    ],
  };
}

// Lint's findings for a five-minute triage.

const COLOURS = { error: "red", warning: "yellow", notice: "dim" } as const;
const SHOWN = { error: 30, warning: 15, notice: 3 };
const MAX_OTHER_PLACES = 2;

const placeOf = (finding: Finding): string => `${finding.path}:${finding.line}`;

/** By rule. Unless `all`, findings with one message share a line, and a long list is cut. */
function showFindings(findings: Finding[], all: boolean): Line[] {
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
      ...(hidden.length > 0 ? [[styled("dim", `  … and ${hidden.length} more, which --all shows`)]] : []),
      "",
    ];
  });
}

/** With `incomplete`, it does not let a check that did not run pass for a clean one. */
function summarise(findings: Finding[], incomplete: boolean): string {
  const caveat = incomplete ? " Not everything could be checked." : "";
  if (findings.length === 0)
    return incomplete ? "Nothing was found, but not everything could be checked." : "No findings.";
  const amounts = Object.keys(COLOURS).map((name) =>
    count(findings.filter(({ severity }) => severity === name).length, name),
  );
  return `${amounts.join(", ")}.${caveat}`;
}

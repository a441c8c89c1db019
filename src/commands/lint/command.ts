import { relativePath } from "../../base/files.ts";
import { count } from "../../base/text.ts";
import { findCheckout } from "../../git/checkout.ts";
import { withWorkTreeStore } from "../../history/work-tree-store.ts";
import type { Project } from "../../project/project.ts";
import { type Call, currentProject, type Result, requireWiki, UsageError } from "../command.ts";
import type { Line } from "../output.ts";
import { carryOut, UNDO_HINT } from "../rewrite-wiki.ts";
import { annotate, showFindings, summarise } from "./findings.ts";
import type { Fix } from "./fix.ts";
import { planFixes } from "./fix.ts";
import { lint } from "./lint.ts";

type Flags = { structuralOnly?: boolean; since?: string; all?: boolean; fix?: boolean; dryRun?: boolean };

export async function run(call: Call<Flags>): Promise<Result> {
  const { flags } = call;
  if (flags.dryRun && !flags.fix) throw new UsageError("--dry-run goes with --fix. Without that, lint writes nothing.");
  const current = currentProject(call);
  const project = requireWiki(withWorkTreeStore(current));
  const fixing = flags.fix ? await runFix(call, current) : undefined;
  const structuralOnly = flags.structuralOnly || flags.fix;
  const report = await lint(project, { ...flags, structuralOnly, onProgress: call.progress }, new Date());
  const { findings, incomplete, failed } = report;
  for (const message of incomplete) call.warn(message);
  const lines: Line[] = [
    ...(fixing ? [...fixing.lines, ""] : []),
    ...(call.env.GITHUB_ACTIONS === "true"
      ? annotate(findings, relativePath(findCheckout(project.root)?.top ?? project.root, project.root))
      : showFindings(findings, flags.all ?? false)),
    summarise(findings, incomplete.length > 0),
  ];
  const hasErrors = findings.some(({ severity }) => severity === "error");
  return { value: { findings, incomplete, fixed: fixing?.fixes }, lines, failed: failed || hasErrors };
}

/** What `cwm lint --fix` does before it lints, and the lines that tell of it. */
async function runFix(call: Call<Flags>, project: Project): Promise<{ fixes: Fix[]; lines: Line[] }> {
  const { dryRun } = call.flags;
  const { fixes } = await carryOut(call, project, () => planFixes(project));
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

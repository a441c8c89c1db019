import type { Command } from "commander";
import { relativePath } from "../../base/files.ts";
import { findCheckout } from "../../git/checkout.ts";
import { onDisk } from "../../project/project.ts";
import { currentProject, define, type Json, requireWiki, UsageError } from "../command.ts";
import { runFix } from "../mv/command.ts";
import { printResult, progress, warn } from "../output.ts";
import { annotate, showFindings, summarise } from "./findings.ts";

type LintFlags = Json & { structuralOnly?: boolean; since?: string; all?: boolean; fix?: boolean; dryRun?: boolean };

export function addLintCommand(program: Command): void {
  define(program, "lint", "check the wiki's health; exits with 1 on errors", [
    "cwm lint",
    "cwm lint --structural-only --all",
    "cwm lint --since origin/main",
    "cwm lint --fix --dry-run",
  ])
    .option("--structural-only", "make no model call: leave out the search for contradictions")
    .option("--since <ref>", "only what has changed since a git ref, as for a pull request; no model call")
    .option("--all", "one line for each finding, none grouped or cut")
    .option("--fix", "first mend what has one right answer, such as a link to a renamed file; no model call")
    .option("--dry-run", "with --fix: say what would be mended, and write nothing")
    .action(runLint);
}

async function runLint(options: LintFlags): Promise<void> {
  if (options.dryRun && !options.fix)
    throw new UsageError("--dry-run goes with --fix. Without that, lint writes nothing.");
  const { lint } = await import("./lint.ts");
  const current = currentProject();
  const project = requireWiki(onDisk(current));
  const fixing = options.fix ? await runFix(current, options) : undefined;
  const structuralOnly = options.structuralOnly || options.fix;
  const report = await lint(project, { ...options, structuralOnly, onProgress: progress }, new Date());
  const { findings, incomplete, failed } = report;
  for (const message of incomplete) warn(message);
  printResult(options, { findings, incomplete, fixed: fixing?.fixes }, () => [
    ...(fixing ? [...fixing.lines, ""] : []),
    ...(process.env.GITHUB_ACTIONS === "true"
      ? annotate(findings, relativePath(findCheckout(project.root)?.top ?? project.root, project.root))
      : showFindings(findings, options.all ?? false)),
    summarise(findings, incomplete.length > 0),
  ]);
  if (failed || findings.some(({ severity }) => severity === "error")) process.exitCode = 1;
}

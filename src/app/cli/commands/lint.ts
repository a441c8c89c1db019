import type { Command } from "commander";
import { relativePath } from "../../../base/files.ts";
import { findCheckout } from "../../../project/checkout.ts";
import { onDisk } from "../../../project/project.ts";
import { currentProject, define, type Json, requireWiki } from "../command.ts";
import { annotate, showFindings, summarise } from "../findings.ts";
import { printResult, progress, warn } from "../output.ts";

export function addLintCommand(program: Command): void {
  define(program, "lint", "check the wiki's health; exits with 1 on errors", [
    "cwm lint",
    "cwm lint --structural-only --all",
    "cwm lint --since origin/main",
  ])
    .option("--structural-only", "make no model call: leave out the search for contradictions")
    .option("--since <ref>", "only what has changed since a git ref, as for a pull request; no model call")
    .option("--all", "one line for each finding, none grouped or cut")
    .action(async (options: Json & { structuralOnly?: boolean; since?: string; all?: boolean }) => {
      const { lint } = await import("../../../maintain/lint/lint.ts");
      const project = requireWiki(onDisk(currentProject()));
      const { findings, incomplete, failed } = await lint(project, { ...options, onProgress: progress }, new Date());
      for (const message of incomplete) warn(message);
      printResult(options, { findings, incomplete }, () => [
        ...(process.env.GITHUB_ACTIONS === "true"
          ? annotate(findings, relativePath(findCheckout(project.root)?.top ?? project.root, project.root))
          : showFindings(findings, options.all ?? false)),
        summarise(findings, incomplete.length > 0),
      ]);
      if (failed || findings.some(({ severity }) => severity === "error")) process.exitCode = 1;
    });
}

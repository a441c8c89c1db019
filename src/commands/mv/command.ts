import type { Command } from "commander";
import type { Change } from "../../base/changes.ts";
import { count } from "../../base/text.ts";
import type { Project } from "../../project/project.ts";
import { displayPath } from "../../wiki/layout.ts";
import { define, type Json, requireWiki, whenIdle, writableProject } from "../command.ts";
import { colourDiff } from "../diffs.ts";
import type { Fix } from "../lint/fix.ts";
import { type Line, printResult } from "../output.ts";

type DryRun = { dryRun?: boolean };

const UNDO = "cwm undo takes it back.";

export function addMoveCommand(program: Command): void {
  define(program, "mv <from> <to>", "move, merge or split an article; every link follows", [
    "cwm mv concepts/retries.md billing/retries.md",
    "cwm mv concepts/retry-limits.md concepts/retries.md --merge",
    "cwm mv 'concepts/billing.md#Refunds' concepts/refunds.md --dry-run",
  ])
    .option("--merge", "join it into <to>, which exists")
    .option("--dry-run", "show the diff, but write nothing")
    .action(runMove);
}

async function carryOut<Plan extends { changes: Change[] }>(
  project: Project,
  dryRun: boolean,
  plan: () => Plan,
): Promise<Plan> {
  if (dryRun) return plan();
  const { applyPlan } = await import("./apply.ts");
  return whenIdle(project, async () => applyPlan(project, plan));
}

async function runMove(from: string, to: string, options: Json & DryRun & { merge?: boolean }): Promise<void> {
  const { readMove } = await import("./request.ts");
  const { planMove } = await import("./move.ts");
  const { notesOnOutside } = await import("./outside.ts");
  const { diffOf } = await import("../diffs.ts");
  const { dryRun = false, merge = false } = options;
  const project = requireWiki(await writableProject());
  const move = readMove(project, { from, to, merge, cwd: process.cwd() });
  const plan = await carryOut(project, dryRun, () => planMove(project, move));

  const names = { from: displayPath(project, move.from), heading: move.heading, to: displayPath(project, move.to) };
  const changes = plan.changes.map((change) => ({ ...diffOf(project.root, change), action: actionOf(change) }));
  const notes = [...plan.notes, ...notesOnOutside(project, move)];
  const what = `${names.from}${move.heading ? `#${move.heading}` : ""} ${merge ? "into" : "to"} ${names.to}`;
  const links = count(plan.links, "link");
  printResult(options, { ...names, merge, dryRun, links: plan.links, changes, notes }, () => [
    ...changes.flatMap(({ action, path, diff }) => (dryRun ? colourDiff(diff) : `${action} ${path}`)),
    ...notes.map((note) => `note: ${note}.`),
    dryRun
      ? `Would ${merge ? "merge" : "move"} ${what}, and rewrite ${links}. Nothing was written.`
      : `${merge ? "Merged" : "Moved"} ${what}, and rewrote ${links}. ${UNDO}`,
  ]);
}

function actionOf({ before, after }: Change): "created" | "removed" | "updated" {
  if (before === null) return "created";
  return after === null ? "removed" : "updated";
}

/** What `cwm lint --fix` does before it lints, and the lines that tell of it. */
export async function runFix(project: Project, { dryRun = false }: DryRun): Promise<{ fixes: Fix[]; lines: Line[] }> {
  const { planFixes } = await import("../lint/fix.ts");
  const { forWriting } = await import("../../team/writer.ts");
  const writable = forWriting(project);
  const { fixes } = await carryOut(writable, dryRun, () => planFixes(writable));
  if (fixes.length === 0) return { fixes, lines: ["Nothing has one right answer, so nothing was fixed."] };
  const total = count(fixes.length, "fault");
  return {
    fixes,
    lines: [
      ...fixes.map(({ path, line, from, to }) => `${dryRun ? "would fix" : "fixed"} ${path}:${line} ${from} → ${to}`),
      dryRun ? `Would fix ${total}. Nothing was written.` : `Fixed ${total}. ${UNDO}`,
    ],
  };
}

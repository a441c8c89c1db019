// How commands write the changes that they have planned, and how they show them.

import { formatPatch, OMIT_HEADERS, structuredPatch } from "diff";
import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import { perform } from "../history/perform.ts";
import { transact } from "../project/journal.ts";
import type { Project } from "../project/project.ts";
import { type Call, whenIdle } from "./command.ts";
import { type Line, styled } from "./output.ts";

export const UNDO_HINT = "cwm undo takes it back.";

/** Makes a plan and, unless this is a dry run, writes it as one operation. */
export async function carryOut<Plan extends { changes: Change[] }>(
  call: Call<{ dryRun?: boolean }>,
  project: Project,
  kind: "mv" | "fix" | "tidy",
  makePlan: () => Plan,
): Promise<Plan> {
  if (call.flags.dryRun) return makePlan();
  const write = (): { plan: Plan; changes: Change[] } => {
    const plan = makePlan();
    return { plan, changes: perform(project, { kind, changes: plan.changes }) };
  };
  return whenIdle(call, project, async () => transact(project, write).plan);
}

/** `done` is what the command would have done, as in "undone". */
export function refuseWhileEditsWait(project: Project, done: string, changes?: Change[]): void {
  const waits = project.store.whyEditsWait(changes);
  if (waits) throw new UserError(`Nothing is ${done} while ${waits}. Run the command again after that.`);
}

export function actionOf({ before, after }: Change): "created" | "removed" | "updated" {
  if (before === null) return "created";
  return after === null ? "removed" : "updated";
}

export function diffOf(root: string, { file, before, after }: Change): { path: string; diff: string } {
  const path = relativePath(root, file);
  const hunks = formatPatch(structuredPatch(path, path, toLf(before ?? ""), toLf(after ?? "")), OMIT_HEADERS);
  const names = `--- ${before === null ? "/dev/null" : `a/${path}`}\n+++ ${after === null ? "/dev/null" : `b/${path}`}`;
  return { path, diff: `${names}\n${hunks}` };
}

export function colourDiff(diff: string): Line[] {
  const styles = { "+": "green", "-": "red", "@": "cyan" } as const;
  return diff.split("\n").map((line, index) => {
    const style = index < 2 ? "bold" : styles[line.charAt(0) as keyof typeof styles];
    return style ? [styled(style, line)] : line;
  });
}

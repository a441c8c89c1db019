// How `mv` and `lint --fix` write what they have planned.
import type { Change } from "../base/changes.ts";
import { changesToPublish } from "../learn/compile/publish.ts";
import { transact } from "../project/journal.ts";
import type { Project } from "../project/project.ts";
import { type Call, whenIdle } from "./command.ts";

export const UNDO_HINT = "cwm undo takes it back.";

type Planned = { changes: Change[] };

/** Makes a plan and, unless this is a dry run, writes it. */
export async function carryOut<Plan extends Planned>(
  call: Call<{ dryRun?: boolean }>,
  project: Project,
  makePlan: () => Plan,
): Promise<Plan> {
  return call.flags.dryRun ? makePlan() : whenIdle(call, project, async () => applyPlan(project, makePlan));
}

/** Makes a plan and writes it, with the backup that `cwm undo` needs. */
export function applyPlan<Plan extends Planned>(project: Project, makePlan: () => Plan): Plan {
  return transact(project, () => {
    const plan = makePlan();
    const publication = { changes: plan.changes, entries: [], marks: new Map() };
    return { plan, changes: changesToPublish(project, publication, Date.now()) };
  }).plan;
}

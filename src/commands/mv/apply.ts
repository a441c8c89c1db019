import type { Change } from "../../base/changes.ts";
import { changesToPublish } from "../../learn/compile/publish.ts";
import { transact } from "../../project/journal.ts";
import type { Project } from "../../project/project.ts";

/** Makes a plan and writes it, with the backup that `cwm undo` needs. */
export function applyPlan<Plan extends { changes: Change[] }>(project: Project, makePlan: () => Plan): Plan {
  return transact(project, () => {
    const plan = makePlan();
    const publication = { changes: plan.changes, entries: [], marks: new Map() };
    return { plan, changes: changesToPublish(project, publication, Date.now()) };
  }).plan;
}

// How `mv` and `lint --fix` write what they have planned.

import type { Change } from "../base/changes.ts";
import { perform } from "../history/perform.ts";
import { transact } from "../project/journal.ts";
import type { Project } from "../project/project.ts";
import { type Call, whenIdle } from "./command.ts";

export const UNDO_HINT = "cwm undo takes it back.";

type Planned = { changes: Change[] };

/** Makes a plan and, unless this is a dry run, writes it as one operation. */
export async function carryOut<Plan extends Planned>(
  call: Call<{ dryRun?: boolean }>,
  project: Project,
  kind: "mv" | "fix",
  makePlan: () => Plan,
): Promise<Plan> {
  if (call.flags.dryRun) return makePlan();
  const write = (): { plan: Plan; changes: Change[] } => {
    const plan = makePlan();
    return { plan, changes: perform(project, { kind, changes: plan.changes }) };
  };
  return whenIdle(call, project, async () => transact(project, write).plan);
}

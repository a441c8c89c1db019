// `cwm share --here`: the live operations move into the work tree, to go with a feature's pull request.

import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { withLineEndsOf } from "../base/text.ts";
import { findCheckout, worktreeName } from "../git/checkout.ts";
import { currentBranch } from "../git/head.ts";
import { entryIdsOf, updateOperation } from "../history/operations.ts";
import { asMerged } from "../history/unmerged.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { transact } from "../project/journal.ts";
import type { Project } from "../project/project.ts";
import { isDated } from "../wiki/layout.ts";
import { parseLog } from "../wiki/log.ts";
import { openBranch } from "./branch.ts";
import { catchUp } from "./catch-up.ts";
import type { Applied } from "./live.ts";
import { propose } from "./proposal.ts";
import { readTeamRecord, updateTeamRecord } from "./record.ts";
import { markTaken } from "./take-in.ts";

/** `proposed`: some of them have been pushed, and stay on the branch too. */
export type Placed = { changes: Change[]; branch: string; proposed: boolean };

/** `project` has the branch store. */
export function shareHere(project: Project, dryRun: boolean): Placed {
  const checkout = withWorkTreeStore(project);
  const waits = checkout.store.whyEditsWait();
  if (waits) throw new UserError(`Nothing is put into the work tree while ${waits}. Run the command again after that.`);
  const branch = openBranch(project);
  project.store.catchUp();
  const pushed = readTeamRecord(project).pushes.flatMap(({ operations }) => operations);
  const feature = currentBranch(project);

  const plan = (): Applied => {
    const { changes, conflicts, operations } = propose(checkout);
    if (conflicts.length > 0) {
      throw new UserError(
        `Your changes on ${branch.name} edit text that this checkout does not have. Nothing was changed. ` +
          `Bring it up to date with ${branch.base.name} first, or run cwm share.`,
      );
    }
    const saved = withoutLabels(changes, feature).map((change) => ({
      ...change,
      after: change.after && withLineEndsOf(change.before ?? "", change.after),
    }));
    return { changes: saved, conflicts, operations };
  };
  const write = (): { placed: Applied; changes: Change[] } => {
    const placed = plan();
    const here = {
      store: "tree",
      worktree: worktreeName(findCheckout(project.root)),
      branch: feature,
    } as const;
    const moved = placed.operations.filter(({ id }) => !pushed.includes(id));
    const taken = markTaken(project, placed.operations.flatMap(entryIdsOf));
    const records = moved.flatMap((operation) => updateOperation(project, operation, here));
    return { placed, changes: [...placed.changes, ...records, updateTeamRecord(project, { taken })] };
  };
  const { changes, operations } = dryRun ? plan() : transact(checkout, write).placed;
  catchUp(project);
  return { changes, branch: branch.name, proposed: operations.some(({ id }) => pushed.includes(id)) };
}

/** Lines that go with the branch on which they were learnt are merged when it is, and so never need its label. */
function withoutLabels(changes: Change[], feature: string | undefined): Change[] {
  const entries = changes.flatMap(({ file, after }) => (isDated(file) ? parseLog(file, after) : []));
  const own = entries.filter(({ meta }) => feature && meta?.branch === feature);
  return changes.map((change) =>
    change.after && !isDated(change.file) ? { ...change, after: asMerged(change.after, own) } : change,
  );
}

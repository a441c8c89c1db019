// `cwm share --here`: the user's unmerged changes move into the work tree, to go with a feature's pull request.

import path from "node:path";
import { UserError } from "../base/errors.ts";
import { readJson } from "../base/files.ts";
import { toLf, withLineEndsOf } from "../base/text.ts";
import { listDifferences, makeCommit, resolveRef } from "../git/commits.ts";
import { type Replayed, replay } from "../history/replay.ts";
import { withWorkTreeStore } from "../history/work-tree-store.ts";
import { changeTo, transact } from "../project/journal.ts";
import { withWriteLock } from "../project/lock.ts";
import { logsOfDays } from "../project/logs.ts";
import { listLogs, readForEdit, readLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { statePath } from "../project/state.ts";
import { dateOfLog, isDated } from "../wiki/layout.ts";
import { parseLog } from "../wiki/log.ts";
import { PLACED_HERE } from "./adopt.ts";
import {
  followDefault,
  isShared,
  listPushed,
  listUnshared,
  moveBranch,
  type OwnBranch,
  openBranch,
  readUnmerged,
} from "./branch.ts";
import { newMessage } from "./rebase.ts";
import { rebuild } from "./rebuild.ts";
import { updateBranch } from "./writer.ts";

/** `proposed`: some of them have been pushed, and stay on the branch too. */
export type Placed = Replayed & { branch: string; proposed: boolean };

export function shareHere(project: Project, dryRun: boolean): Placed {
  const checkout = withWorkTreeStore(project);
  const waits = checkout.store.whyEditsWait();
  if (waits) throw new UserError(`Nothing is put into the work tree while ${waits}. Run the command again after that.`);
  if (dryRun) return planPlacing(checkout, openBranch(project));
  return withWriteLock(project, () => {
    const branch = updateBranch(project, followDefault);
    const placed = planPlacing(checkout, branch);
    const ids = placed.changes.flatMap(({ file, after }) =>
      isDated(path.basename(file)) ? parseLog(file, toLf(after ?? "")).map(({ id }) => id) : [],
    );
    const earlier = readJson<string[]>(statePath(project, PLACED_HERE)) ?? [];
    transact(checkout, () => [
      ...placed.changes,
      changeTo(statePath(project, PLACED_HERE), JSON.stringify([...earlier, ...ids])),
    ]);
    updateBranch(project, (current) => dropUnshared(project, current));
    return placed;
  });
}

/** What was never pushed leaves the branch. Another project of the same repository keeps its share. */
function dropUnshared(project: Project, branch: OwnBranch): OwnBranch {
  const { top, tip } = branch;
  const parent = listUnshared(branch)[0]?.parents[0] ?? tip;
  const others = listDifferences(top, parent, tip).filter(({ file }) => !isShared(project, path.join(top.root, file)));
  const files = new Map(others.map(({ file, after }) => [file, after ?? null]));
  return moveBranch(
    branch,
    files.size > 0 ? makeCommit(top, { parent, message: newMessage("Update the wiki"), files }) : parent,
  );
}

function planPlacing(checkout: Project, branch: OwnBranch): Placed {
  // A reviewer's edits count, as far as they have been fetched.
  const proposed = listPushed(branch).size > 0;
  const theirs = proposed ? resolveRef(branch.top, `refs/remotes/${branch.base.remote}/${branch.name}`) : undefined;
  const changes = readUnmerged({ ...branch, tip: rebuild(branch, theirs).tip }).filter(({ file }) =>
    isShared(checkout, file),
  );
  const replayed = replay(changes, {
    read: (file) => readForEdit(checkout, file),
    logsBeside: (log) => readLogs(checkout, logsOfDays(listLogs(checkout), [dateOfLog(log)])).pages,
  });
  if (replayed.redo.length + replayed.lost.length > 0) {
    throw new UserError(
      `Your changes on ${branch.name} edit text that this checkout does not have. Nothing was changed. ` +
        `Bring it up to date with ${branch.base.name} first, or run cwm share.`,
    );
  }
  const saved = replayed.changes.map((change) => ({
    ...change,
    after: change.after && withLineEndsOf(change.before ?? "", change.after),
  }));
  return { ...replayed, changes: saved, branch: branch.name, proposed };
}

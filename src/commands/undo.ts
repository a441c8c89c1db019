// `cwm undo`: the inverse of the last change to the wiki, rebased on the wiki as it is now.

import { type Change, foldChanges } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { findCheckout, worktreeName } from "../git/checkout.ts";
import { currentBranch } from "../git/head.ts";
import { type EntryMark, entryIdsOf, listOperations, type Operation, updateOperation } from "../history/operations.ts";
import { perform, rebaseOnto, withLabels } from "../history/perform.ts";
import { blockEdits, invert } from "../history/rebase.ts";
import { transact } from "../project/journal.ts";
import { readForEdit, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { parseArticle } from "../wiki/article.ts";
import { refuseWhileEditsWait } from "./changes.ts";
import { type Call, currentProject, type Result } from "./command.ts";
import { describeGuards } from "./review/notes.ts";

export function run(call: Call): Result {
  const project = currentProject(call);
  const { reverted, rejected, guards } = transact(project, () => planUndo(project));
  for (const change of guards) call.warn(change);
  const marked = rejected > 0 && `${count(rejected, "entry", "entries")} marked as rejected.`;
  return { value: { reverted, rejected }, lines: [...reverted.map((file) => `reverted ${file}`), marked] };
}

/** The entries that the change used are marked as rejected. */
function planUndo(project: Project): { changes: Change[]; reverted: string[]; rejected: number; guards: string[] } {
  const operations = findLastChange(project);
  let reverts: Change[] = [];
  for (const operation of operations.toReversed()) {
    reverts = foldChanges([...reverts, ...revert(withChanges(project, reverts), operation)]);
  }
  refuseWhileEditsWait(project, "undone", reverts);
  const used = operations.flatMap(({ marks }) => marks).filter(({ result }) => result === "used");
  const marks = used.map(({ key, date }): EntryMark => ({ key, date, result: "rejected" }));
  const changes = [
    ...perform(project, { kind: "tidy", changes: reverts, marks }),
    ...operations.flatMap((operation) => updateOperation(project, operation, { status: "undone" })),
  ];
  const reverted = reverts.map(({ file }) => relativePath(project.root, file));
  return { changes, reverted, rejected: marks.length, guards: describeGuards(blockEdits(reverts), []) };
}

/** All the batches of this worktree's last compile, or its last move or fix. A user's branch serves every worktree. */
function findLastChange(project: Project): Operation[] {
  const worktree = worktreeName(findCheckout(project.root));
  const changedArticles = ({ changes, marks }: Operation): boolean =>
    changes.length > 0 || marks.some(({ result }) => result === "used");
  const operations = listOperations(project, { kind: ["compile", "mv", "fix"], status: "applied" })
    .filter((operation) => operation.store !== "tree" || operation.worktree === worktree)
    .filter(changedArticles);
  const last = operations.at(-1);
  const batches = operations.filter(({ at, changes }) => at === last?.at && changes.length > 0);
  // What `forget` has taken back leaves no changes. To go on to an earlier operation would surprise.
  if (batches.length > 0) return batches;
  throw new UserError("There is no compile or other change to undo on this machine. Use git to go back further.");
}

function revert(project: Project, operation: Operation): Change[] {
  const { changes, conflicts } = rebaseOnto(project, invert(asItStands(project, operation)));
  if (conflicts[0]) {
    throw new UserError(
      `${conflicts[0].file} has changed since cwm last changed it, in the same lines, so nothing was undone. Edit it by hand, or retract one entry with cwm forget.`,
    );
  }
  const { store, branch } = operation;
  if (changes.length === 0 && store === "tree" && branch && branch !== currentBranch(project)) {
    throw new UserError(`The last change was made on ${branch}, and this checkout lacks it. Undo it there.`);
  }
  return changes;
}

/** Lines from a branch have their labels only until it is merged. */
function asItStands(project: Project, operation: Operation): Change[] {
  const ids = entryIdsOf(operation);
  const isLabelled = ({ file }: Change): boolean =>
    parseArticle(readForEdit(project, file) ?? "").blocks.some(
      ({ labels, sources }) => labels.unmerged && sources.some(({ id }) => ids.includes(id)),
    );
  return operation.unmerged && operation.changes.some(isLabelled) ? withLabels(operation).changes : operation.changes;
}

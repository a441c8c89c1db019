// Team mode's way of writing: the project's wiki is that of the user's branch, and each transaction is a commit.

import path from "node:path";
import { type Change, foldChanges } from "../base/changes.ts";
import { type FileTree, lazyTree } from "../base/file-tree.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { listDifferences, makeCommit, resolveRef } from "../git/commits.ts";
import { gitLines } from "../git/run.ts";
import { withWriteLock } from "../project/lock.ts";
import { treePath } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { writeState } from "../project/state.ts";
import { dateOfLog, isDated } from "../wiki/layout.ts";
import { adoptEntries } from "./adopt.ts";
import {
  followDefault,
  isShared,
  listUnshared,
  moveBranch,
  type OwnBranch,
  openBranch,
  readUnmerged,
} from "./branch.ts";
import { newMessage } from "./rebase.ts";
import { readTeamRecord, TEAM_RECORD, type TeamRecord, UNMERGED_CHANGES } from "./record.ts";
import { treeAt } from "./tree.ts";

const KEPT_BASES = 100;
const CHOOSES_TEAM_MODE = /"CWM_WRITE_TO"\s*:\s*"branch"/i;
const FORGETTING_MARK = /<!-- cwm:(?:forgotten|withdrawn)/g;

export function openWriter(project: Project): {
  files: FileTree;
  refresh(): void;
  adopt(): void;
  write(changes: Change[]): Change[];
} {
  let opened: { branch: OwnBranch; tree: FileTree } | undefined;
  const open = (): { branch: OwnBranch; tree: FileTree } => {
    if (opened) return opened;
    const branch = updateBranch(project, followDefault);
    opened = { branch, tree: treeAt(project, branch) };
    return opened;
  };
  const refresh = (): void => {
    opened = undefined;
  };
  const write = (changes: Change[]): Change[] => {
    const shared = foldChanges(changes.filter(({ file }) => isShared(project, file)));
    if (shared.length > 0) {
      const { branch } = open();
      refresh();
      saveRecord(project, commitChanges(branch, shared));
    }
    return changes.filter(({ file }) => !isShared(project, file));
  };
  return { files: lazyTree(() => open().tree), refresh, write, adopt: () => adoptEntries(project) };
}

/** Under the write lock: moves the branch, and tells the hooks. */
export function updateBranch(project: Project, update: (branch: OwnBranch) => OwnBranch): OwnBranch {
  return withWriteLock(project, () => {
    const branch = update(openBranch(project));
    saveRecord(project, branch);
    return branch;
  });
}

function saveRecord(project: Project, branch: OwnBranch): void {
  const { top, name, base, tip, pushedRef } = branch;
  const of = [name, base.commit, tip, resolveRef(top, pushedRef)].join(" ");
  if (readTeamRecord(project)?.of === of) return;
  const changes = readUnmerged(branch)
    .filter(({ file }) => isShared(project, file))
    .map((change) => ({ ...change, file: treePath(project, change.file) }));
  const settings = gitLines(project, ["show", `${base.commit}:./${treePath(project, project.settings[0].file)}`]);
  writeState(project, UNMERGED_CHANGES, changes);
  writeState(project, TEAM_RECORD, {
    branch: name,
    of,
    bases: [...new Set([base.commit, ...branch.formerBases])].slice(0, KEPT_BASES),
    unmerged: changes.length,
    unshared: changes.length > 0 && listUnshared(branch).length > 0,
    chosenOn: CHOOSES_TEAM_MODE.test(settings.join("")) ? base.name : undefined,
  } satisfies TeamRecord);
}

function commitChanges(branch: OwnBranch, changes: Change[]): OwnBranch {
  const { top } = branch;
  const files = new Map(changes.map(({ file, after }) => [relativePath(top.root, file), after]));
  const next = moveBranch(
    branch,
    makeCommit(top, { parent: branch.tip, message: newMessage(subjectOf(changes)), files }),
  );
  const marksIn = (text: string | null): number => text?.match(FORGETTING_MARK)?.length ?? 0;
  return changes.some(({ before, after }) => marksIn(after) > marksIn(before)) ? squashUnshared(next) : next;
}

/** It names files, never their words, which may yet be forgotten. */
function subjectOf(changes: Change[]): string {
  const articles = changes.filter(({ file }) => !isDated(path.basename(file)));
  if (articles.length > 0) return `Update ${count(articles.length, "article")} in the wiki`;
  return `Update the log of ${dateOfLog(changes[0]?.file ?? "")}`;
}

/** The commits that were never pushed become one, so that forgotten words in them never leave this machine. */
function squashUnshared(branch: OwnBranch): OwnBranch {
  const { top, tip } = branch;
  const parent = listUnshared(branch)[0]?.parents[0];
  if (!parent) return branch;
  const files = new Map(listDifferences(top, parent, tip).map(({ file, after }) => [file, after ?? null]));
  return moveBranch(branch, makeCommit(top, { parent, message: newMessage("Update the wiki"), files }));
}

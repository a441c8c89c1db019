// `cwm share`: the only command that fetches or pushes.

import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { CODE_CHECKS } from "../code/checks.ts";
import { resolveRef } from "../git/commits.ts";
import { isAncestor, requireGit, runGit } from "../git/run.ts";
import { readBacklog } from "../learn/compile/auto-compile.ts";
import { compile } from "../learn/compile/compile.ts";
import type { CompileReport } from "../learn/compile/report.ts";
import { whyNoCall } from "../model/may-call.ts";
import { authorName } from "../project/author.ts";
import { hasDrafts } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { uncompiled } from "../wiki/log.ts";
import { landedOf, moveBranch, type OwnBranch, openBranch, readUnmerged } from "./branch.ts";
import { withBranchStore } from "./branch-store.ts";
import { type Rebuilt, rebuild } from "./rebuild.ts";
import { updateBranch } from "./writer.ts";

export type ShareOptions = { dryRun: boolean; onProgress: (message: string) => void };
export type Shared = Pick<Rebuilt, "redo" | "lost" | "reproposed"> & {
  branch: OwnBranch;
  /** All that the branch changes, with absolute paths. */
  changes: Change[];
  compiled?: CompileReport;
  /** False where the remote had it all already. */
  pushed: boolean;
};

/** The caller holds the worker lock. */
export async function share(project: Project, { dryRun, onProgress }: ShareOptions): Promise<Shared> {
  onProgress("Fetching");
  askForDefault(openBranch(project));
  const { remote, theirs } = fetchBranches(openBranch(project));
  const rebuilt = rebuild(openBranch(project), theirs);
  if (dryRun) {
    const branch = { ...openBranch(project), tip: rebuilt.tip };
    return { ...rebuilt, branch, changes: readUnmerged(branch), pushed: false };
  }
  updateBranch(project, (current) => {
    // A note may have been added since.
    const moved = moveBranch(current, rebuild(current, theirs).tip);
    rememberPushed(moved, theirs);
    return moved;
  });
  const compiled = await compileOwn(project, onProgress);
  const branch = updateBranch(project, (current) => current);
  const isEmpty = branch.tip === branch.base.commit;
  const pushed = branch.tip !== theirs && (!isEmpty || stillProposes(branch, theirs));
  if (pushed) {
    onProgress(`Pushing ${branch.name}`);
    push(branch, remote, theirs);
  }
  if (pushed || isEmpty) updateBranch(project, (current) => rememberPushed(current, isEmpty ? undefined : branch.tip));
  return { ...rebuilt, branch, changes: readUnmerged(branch), compiled, pushed };
}

/** An empty branch replaces the remote's copy only where that has not been merged. */
function stillProposes(branch: OwnBranch, theirs: string | undefined): boolean {
  return (
    theirs !== undefined && !isAncestor(branch.top, theirs, branch.tip) && landedOf(branch, theirs).share === "none"
  );
}

/** Only a clone knows the remote's default branch by itself. */
function askForDefault({ top, base: { remote } }: OwnBranch): void {
  if (remote && !resolveRef(top, `refs/remotes/${remote}/HEAD`)) runGit(top, ["remote", "set-head", remote, "--auto"]);
}

function fetchBranches({ top, name, base }: OwnBranch): { remote: string; theirs?: string } {
  const { remote } = base;
  if (!remote) {
    throw new UserError(
      `This repository has no remote, so there is nowhere to push. Your work is safe on ${name}. ` +
        `Add a remote, or run git merge ${name}, or cwm share --here.`,
    );
  }
  const refspecs = [base.name, "cwm/*"].map((each) => `+refs/heads/${each}:refs/remotes/${remote}/${each}`);
  const { ok, said } = runGit(top, [
    "fetch",
    "--quiet",
    "--prune",
    "--no-tags",
    "--no-recurse-submodules",
    remote,
    ...refspecs,
  ]);
  if (ok) return { remote, theirs: resolveRef(top, `refs/remotes/${remote}/${name}`) };
  throw new UserError(
    `${base.name} could not be fetched from ${remote} (${said}). Your work is safe on ${name}. Mend that, and run cwm share again.`,
  );
}

function rememberPushed(branch: OwnBranch, commit: string | undefined): OwnBranch {
  requireGit(branch.top, commit ? ["update-ref", branch.pushedRef, commit] : ["update-ref", "-d", branch.pushedRef]);
  return branch;
}

/** The user's entries that still wait, so that each travels with its lines. Settings that forbid a compile are obeyed. */
async function compileOwn(
  checkout: Project,
  onProgress: ShareOptions["onProgress"],
): Promise<CompileReport | undefined> {
  const project = withBranchStore(checkout);
  const { entries } = readBacklog(project);
  const { autoCompile, compilePending } = project.config;
  if (!autoCompile || compilePending || hasDrafts(project) || whyNoCall(project, "person")) return undefined;
  const unmerged = readUnmerged(openBranch(project));
  const me = authorName(project);
  const own = uncompiled(entries).filter(
    ({ meta, file }) => meta && (meta.by === me || unmerged.some((change) => change.file === file)),
  );
  return compile(project, own, { caller: "person", code: CODE_CHECKS, onProgress });
}

function push({ top, name, tip, ref }: OwnBranch, remote: string, theirs: string | undefined): void {
  const { ok, said } = runGit(top, [
    "push",
    "--quiet",
    `--force-with-lease=${ref}:${theirs ?? ""}`,
    remote,
    `${tip}:${ref}`,
  ]);
  if (ok) return;
  throw new UserError(
    `${remote} refused the push of ${name} (${said}). Your work is safe on that branch. ` +
      "Run cwm share again once you may push there, or cwm share --here to put it into your work tree.",
  );
}

import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import type { Project } from "../project/project.ts";
import { withBranchStore } from "../team/branch-store.ts";
import type { Opened } from "../team/pull-request.ts";
import { compareUrl, describeChanges, openPullRequest } from "../team/pull-request.ts";
import { readTeamRecord } from "../team/record.ts";
import type { Shared } from "../team/share.ts";
import { share } from "../team/share.ts";
import { shareHere } from "../team/share-here.ts";
import { type Call, currentProject, type Result, whenIdle } from "./command.ts";
import type { Line } from "./output.ts";
import { showCompile } from "./reports.ts";

type Flags = { dryRun?: boolean; here?: boolean };

export function run(call: Call<Flags>): Promise<Result> {
  const current = currentProject(call);
  if (current.store.name === "tree" && !call.flags.here && !readTeamRecord(current).branch) {
    throw new UserError(
      "cwm share is for team mode, which cwm init --team turns on. Without it, commit the wiki with your work.",
    );
  }
  // Work may be left on the branch after team mode is turned off.
  const project = withBranchStore(current);
  return whenIdle(call, project, () => (call.flags.here ? runHere : runShare)(call, project));
}

async function runHere(call: Call<Flags>, project: Project): Promise<Result> {
  const { dryRun = false } = call.flags;
  const { changes, branch, proposed } = shareHere(project, dryRun);
  const changed = changes.map(({ file }) => relativePath(project.root, file));
  const done = dryRun ? "Dry run: nothing was written." : "They are in your work tree. Commit them with your feature.";
  const lines: Line[] = [
    ...changed.map((file) => `${dryRun ? "would write" : "wrote"} ${file}`),
    changed.length > 0 ? done : `Nothing to share: this checkout has all that ${branch} holds.`,
    ...(proposed && changed.length > 0 ? [`Some were pushed on ${branch} before. Merge only one of the two.`] : []),
  ];
  return { value: { branch, changed, dryRun }, lines };
}

async function runShare(call: Call<Flags>, project: Project): Promise<Result> {
  const { dryRun = false } = call.flags;
  const shared = await share(project, { dryRun, onProgress: call.progress });
  const { branch, proposals, compiled, pushed, redo } = shared;
  const changes = proposals.flatMap((proposal) => proposal.changes);
  const description = changes.length > 0 ? describeChanges(project, changes) : "";
  const opened = description && !dryRun ? await openPullRequest(branch, description) : {};
  const changed = changes.map(({ file }) => relativePath(project.root, file));
  const value = {
    branch: branch.name,
    base: branch.base.name,
    changed,
    description,
    pushed,
    url: opened.url ?? null,
    recompiled: redo,
    dryRun,
  };
  const ran = compiled && compiled.calls + compiled.compiled + compiled.parked.length > 0;
  const lines: Line[] = [
    ...(ran ? showCompile(project, compiled, false).lines : []),
    ...describeRebuild(shared),
    ...(description
      ? describeProposal(shared, description, opened, dryRun, compareUrl(branch))
      : [`Nothing to share: ${branch.base.name} has it all.`]),
  ];
  return { value, lines };
}

function describeRebuild({ branch, redo, proposals, reproposed }: Shared): string[] {
  const conflicts = proposals.flatMap((proposal) => proposal.conflicts).filter(({ entries }) => entries.length === 0);
  const lost = [...new Set(conflicts.map(({ file }) => relativePath(branch.top.root, file)))];
  return [
    ...(redo.length > 0
      ? [
          `${count(redo.length, "entry", "entries")} edited text that ${branch.base.name} no longer has, so compile takes ${redo.join(", ")} again.`,
        ]
      : []),
    ...lost.map((file) => `An edit of ${file} is left out: ${branch.base.name} no longer has its old text.`),
    ...(reproposed
      ? [`${branch.name} was deleted before it was merged, so all of it is proposed again. cwm forget drops an entry.`]
      : []),
  ];
}

function describeProposal(
  { branch, pushed }: Shared,
  description: string,
  opened: Opened,
  dryRun: boolean,
  page?: string,
): string[] {
  const { name, base } = branch;
  if (dryRun) return [description, "", `Dry run: this would be pushed to ${name} on ${base.remote}.`];
  const state = pushed ? `Pushed ${name} to ${base.remote}.` : `${name} on ${base.remote} is up to date.`;
  if (!opened.trouble)
    return [state, `${opened.created ? "Opened" : "Updated"} the pull request ${opened.url ?? ""}`.trim()];
  return [
    description,
    "",
    state,
    `Open a pull request from ${name} into ${base.name}, with the description above (${opened.trouble}).`,
    ...(page ? [page] : []),
  ];
}

import type { Command } from "commander";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import type { Project } from "../project/project.ts";
import type { Opened } from "../team/pull-request.ts";
import { readTeamRecord } from "../team/record.ts";
import type { Shared } from "../team/share.ts";
import { currentProject, define, type Json, whenIdle } from "./command.ts";
import { printResult, progress } from "./output.ts";

type ShareFlags = Json & { dryRun?: boolean; here?: boolean };

export function addShareCommand(program: Command): void {
  define(program, "share", "in team mode, propose what you have learnt as one pull request", [
    "cwm share --dry-run",
    "cwm share",
    "cwm share --here",
  ])
    .option("--dry-run", "show what would be shared, and change nothing")
    .option("--here", "put the changes into the work tree instead, to go with your feature")
    .action(async (options: ShareFlags) => {
      const project = currentProject();
      await whenIdle(project, () => (options.here ? runHere(project, options) : runShare(project, options)));
    });
}

async function runHere(project: Project, options: ShareFlags): Promise<void> {
  const { shareHere } = await import("../team/share-here.ts");
  const dryRun = options.dryRun ?? false;
  const { changes, branch, proposed } = shareHere(project, dryRun);
  const changed = changes.map(({ file }) => relativePath(project.root, file));
  const done = dryRun ? "Dry run: nothing was written." : "They are in your work tree. Commit them with your feature.";
  printResult(options, { branch, changed, dryRun }, () => [
    ...changed.map((file) => `${dryRun ? "would write" : "wrote"} ${file}`),
    changed.length > 0 ? done : `Nothing to share: this checkout has all that ${branch} holds.`,
    ...(proposed && changed.length > 0 ? [`Some were pushed on ${branch} before. Merge only one of the two.`] : []),
  ]);
}

async function runShare(project: Project, options: ShareFlags): Promise<void> {
  const { share } = await import("../team/share.ts");
  const { compareUrl, describeChanges, openPullRequest } = await import("../team/pull-request.ts");
  const { showCompile } = await import("./reports.ts");
  const dryRun = options.dryRun ?? false;
  if (project.config.writeTo === "tree" && !readTeamRecord(project)?.unmerged) {
    throw new UserError(
      "cwm share is for team mode, which cwm init --team turns on. Without it, commit the wiki with your work.",
    );
  }
  const shared = await share(project, { dryRun, onProgress: progress });
  const { branch, changes, compiled, pushed, redo } = shared;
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
  printResult(options, value, () => [
    ...(ran ? showCompile(project, compiled, false).lines : []),
    ...describeRebuild(shared),
    ...(description
      ? describeProposal(shared, description, opened, dryRun, compareUrl(branch))
      : [`Nothing to share: ${branch.base.name} has it all.`]),
  ]);
}

function describeRebuild({ branch, redo, lost, reproposed }: Shared): string[] {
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

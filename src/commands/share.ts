import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { count } from "../base/text.ts";
import { listDraftedElsewhere } from "../history/drafts.ts";
import { hasDrafts } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { withBranchStore } from "../team/branch-store.ts";
import { listUnreviewed } from "../team/proposal.ts";
import { findClosed, linkToOpen } from "../team/pull-request.ts";
import { readTeamRecord } from "../team/record.ts";
import { type Shared, share } from "../team/share.ts";
import { shareHere } from "../team/share-here.ts";
import { colourDiff, diffOf } from "./changes.ts";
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
  // Work may be left on the branch after team mode is turned off. Only here may a partial clone fetch what it lacks.
  const project = withBranchStore({ ...current, env: { ...current.env, GIT_NO_LAZY_FETCH: "0" } });
  return whenIdle(call, current, () => (call.flags.here ? runHere : runShare)(call, project));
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
  const { branch, proposals, description, compiled, pushed, opened, redo } = shared;
  const diffs = proposals.flatMap(({ changes }) => changes).map((change) => diffOf(project.root, change));
  const value = {
    branch: branch.name,
    base: branch.base.name,
    changed: diffs.map(({ path }) => path),
    ...(dryRun && { diffs }),
    description,
    pushed: pushed !== undefined,
    url: opened.url ?? null,
    trouble: opened.trouble,
    recompiled: redo,
    dryRun,
  };
  const ran = compiled && compiled.calls + compiled.compiled + compiled.parked.length > 0;
  const lines: Line[] = [
    ...(ran ? showCompile(project, compiled, false).lines : []),
    ...describeRebuild(shared),
    ...(dryRun ? diffs.flatMap(({ diff }) => colourDiff(diff)) : []),
    ...(description ? (dryRun ? describeDryRun : describePush)(shared) : describeNothing(shared)),
    ...describeUnreviewed(project),
    ...(shared.feature ? [offerHere(shared.feature, dryRun)] : []),
  ];
  return { value, lines };
}

function describeRebuild({ branch, forge, redo, proposals, wasPushed, wasDeleted }: Shared): string[] {
  const conflicts = proposals.flatMap((proposal) => proposal.conflicts).filter(({ entries }) => entries.length === 0);
  const lost = [...new Set(conflicts.map(({ file }) => relativePath(branch.top.root, file)))];
  const closed = wasPushed && findClosed(forge);
  const what = closed ? `The pull request ${closed} was closed` : `${branch.name} was deleted`;
  return [
    ...(redo.length > 0
      ? [
          `${count(redo.length, "entry", "entries")} edited text that ${branch.base.name} no longer has, so compile takes ${redo.join(", ")} again.`,
        ]
      : []),
    ...lost.map((file) => `An edit of ${file} is left out: ${branch.base.name} no longer has its old text.`),
    ...(closed || wasDeleted
      ? [`${what} before all of it was merged, so the rest is proposed again. cwm forget drops an entry.`]
      : []),
  ];
}

function describeUnreviewed(project: Project): string[] {
  const { length } = listUnreviewed(project);
  const here = hasDrafts(project) ? "cwm review" : "cwm compile, and then cwm review";
  const cure =
    listDraftedElsewhere(project).length > 0 ? "cwm review in the worktree or on the branch that has its drafts" : here;
  return length > 0 ? [`Kept here until it is reviewed: ${count(length, "entry", "entries")}. Run ${cure}.`] : [];
}

function describeDryRun({ branch, description, toCompile }: Shared): string[] {
  const compiles = `It would first compile ${count(toCompile, "entry", "entries")} into lines. To see those too, run cwm compile.`;
  return [
    description,
    "",
    `Dry run: the changes and the description above would go to ${branch.name} on ${branch.remote}.`,
    ...(toCompile > 0 ? [compiles] : []),
  ];
}

function describeNothing({ branch, pushed, opened }: Shared): string[] {
  const takenBack = `What ${branch.name} on ${branch.remote} proposed is taken back. Close its pull request.`;
  return [
    `Nothing to share: ${branch.base.name} has all that may leave this machine.`,
    ...(pushed === undefined ? [] : [takenBack]),
    ...(opened.url && opened.trouble ? [describeOutdated(opened.url, opened.trouble)] : []),
  ];
}

const describeOutdated = (url: string, trouble: string): string =>
  `The pull request ${url} is open, but its description could not be updated (${trouble}). Run cwm share again.`;

function describePush({ branch, forge, description, pushed, opened, wasPushed, wasDeleted }: Shared): string[] {
  const { name, base, remote } = branch;
  const { url, created, trouble } = opened;
  const state = pushed === undefined ? `${name} on ${remote} is up to date.` : `Pushed ${name} to ${remote}.`;
  if (url)
    return [
      state,
      trouble ? describeOutdated(url, trouble) : `${created ? "Opened" : "Updated"} the pull request ${url}`,
    ];
  const link = linkToOpen(forge, pushed);
  const request = link?.includes("/merge_requests/") ? "merge request" : "pull request";
  const unless = wasPushed && !wasDeleted && !forge.gh ? ", unless one is open" : "";
  return [
    description,
    "",
    state,
    `Open a ${request} from ${name} into ${base.name}${unless}, with the description above${trouble ? ` (${trouble})` : ""}.`,
    ...(link ? [link] : []),
  ];
}

function offerHere(feature: string, dryRun: boolean): string {
  const advice = dryRun ? "To send it with that work instead" : "Next time, to spare a pull request";
  return `All of this was learnt on ${feature}. ${advice}, run cwm share --here there.`;
}

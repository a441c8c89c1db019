// The proposal as one commit. It is derived from the live operations and the base, anew each time.

import path from "node:path";
import { UserError } from "../base/errors.ts";
import { relativePath } from "../base/files.ts";
import { withLineEndsOf } from "../base/text.ts";
import { type Content, listDifferences, listFiles, makeCommit, makeTree } from "../git/commits.ts";
import { otherProjectsFrom } from "../project/monorepo.ts";
import type { Project } from "../project/project.ts";
import { isShared } from "../wiki/layout.ts";
import { listOwn, type OwnBranch, wikiAt } from "./branch.ts";
import { type Applied, propose } from "./live.ts";

/** One project's part. The projects of a repository share the user's branch. */
export type Proposal = Applied & { project: Project };

export function proposalOf(project: Project, { base }: OwnBranch): Proposal {
  return { ...propose(wikiAt(project, base.commit)), project };
}

/** The project, and the others whose pages the given tips change. All of them record operations on the branch. */
export function projectsOn(project: Project, branch: OwnBranch, tips: (string | undefined)[]): Project[] {
  const { top } = branch;
  const differences = tips.flatMap((tip) => (tip ? listDifferences(top, listOwn(branch, tip).fork, tip) : []));
  const projects = [project];
  for (const file of differences.map((difference) => path.join(top.root, difference.file))) {
    if (projects.some((each) => isShared(each, file))) continue;
    const other = otherProjectsFrom(project, path.dirname(file)).find((each) => isShared(each, file));
    if (other) projects.push(other);
  }
  return projects.map((each) => ({ ...each, store: { ...each.store, name: "branch" } }));
}

/** What a person's commits up to `tip` do outside the wikis, and the base lacks. Such a file goes whole or not at all. */
export function findOtherFiles(
  projects: Project[],
  branch: OwnBranch,
  tip: string | undefined,
): { files: Map<string, Content>; conflicts: string[] } {
  const { top, base } = branch;
  const all = tip ? listDifferences(top, listOwn(branch, tip).fork, tip) : [];
  const others = all.filter(({ file }) => !projects.some((project) => isShared(project, path.join(top.root, file))));
  const names = others.map(({ file }) => file);
  const inBase = names.length > 0 ? listFiles(top, base.commit, names) : undefined;
  const open = others.filter(({ file, after }) => inBase?.get(file)?.id !== after?.id);
  const fitting = open.filter(({ file, before }) => inBase?.get(file)?.id === before?.id);
  return {
    files: new Map(fitting.map(({ file, after }) => [file, after ?? null])),
    conflicts: open.filter((each) => !fitting.includes(each)).map(({ file }) => file),
  };
}

export function refuseConflicts([file]: string[]): void {
  if (!file) return;
  throw new UserError(`${file} was changed both on cwm's branch and on the default branch. Merge the two with git.`);
}

/** The base's tree, with the proposals and other files. */
export function treeOf({ top, base }: OwnBranch, proposals: Proposal[], others: Map<string, Content>): string {
  const pages = proposals
    .flatMap(({ changes }) => changes)
    .map(
      ({ file, before, after }) =>
        [relativePath(top.root, file), after && withLineEndsOf(before ?? "", after)] as const,
    );
  return makeTree(top, base.commit, new Map([...others, ...pages]));
}

/** Its message holds no words of the wiki, which may yet be forgotten. */
export function commitOf({ top }: OwnBranch, tree: string, parents: string[]): string {
  return makeCommit(top, { tree, parents, message: `Update the wiki\n\nCwm-Proposal: ${parents[0]} ${tree}\n` });
}

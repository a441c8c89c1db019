// A code span is stale if the code has lost it since its line was learnt, or the default branch never had it.

import { codeOf, explain, UserError } from "../base/errors.ts";
import { clip, oneLine } from "../base/text.ts";
import { type CommitSummary, describeCommits } from "../git/history.ts";
import { GitError } from "../git/run.ts";
import type { Project } from "../project/project.ts";
import { idOf, possibleCitations, tailsOf } from "../text/citations.ts";
import type { Page } from "../wiki/layout.ts";
import { type Claim, claimsIn } from "./claims.ts";
import { createLossFinder } from "./losses.ts";
import { findNeverMerged } from "./never-merged.ts";
import { findRemovals, type Removal } from "./removals.ts";
import { fromRoot, openRepository, type Repository } from "./repository.ts";
import { findMissing, wordOf } from "./work-tree.ts";

/**
 * `file` is absolute, and `line` counts from 1. `commit` is the full id of the commit that removed the thing, absent
 * while that change is uncommitted. `renamedTo` is from the root.
 */
export type StaleLine = {
  file: string;
  line: number;
  span: string;
  /** A few words, for the mark beside the line. `message` is for a report. */
  reason: string;
  message: string;
  commit?: string;
  renamedTo?: string;
  neverMerged?: boolean;
};
/** `incomplete` says why stale lines may have been missed, and `failed` that the cause is a fault, not a known limit. */
export type Staleness = { stale: StaleLine[]; incomplete?: string; failed?: boolean };

const MAX_SUBJECT_CHARS = 60;

/** Trouble with git or a source file stops no caller: it is told as `incomplete`. */
export function findStale(project: Project, pages: Page[]): Staleness {
  try {
    return check(project, pages);
  } catch (error) {
    if (!(error instanceof UserError) && !codeOf(error)) throw error;
    const cure = error instanceof GitError ? " Check the repository with git fsck." : "";
    return { stale: [], incomplete: `Stale lines are not checked. ${explain(error)}${cure}`, failed: true };
  }
}

function check(project: Project, pages: Page[]): Staleness {
  const cited = pages.map((page) => possibleCitations(page.text));
  if (cited.every((citations) => citations.length === 0)) return { stale: [] };
  const repository = openRepository(project);
  if (!("head" in repository)) return { stale: [], ...repository };
  const missing = findMissing(repository, cited.flat());
  const claims = pages
    .filter((_, index) => cited[index]?.some((citation) => missing.has(idOf(citation))))
    .flatMap((page) => claimsIn(page, missing));
  const stale = claims.length > 0 ? judge(repository, claims) : [];
  return { stale, incomplete: repository.incomplete };
}

function judge(repository: Repository, claims: Claim[]): StaleLine[] {
  const findLosses = createLossFinder(repository);
  const removals = findRemovals(repository, findLosses, claims);
  const others = claims.filter((claim) => !removals.has(claim));
  const { claims: neverMerged, branch } = findNeverMerged(repository, findLosses, others);
  const commits = describeCommits(
    repository,
    [...removals.values()].flatMap(({ commit }) => commit ?? []),
  );
  return claims.flatMap((claim) => {
    const { file, line, span } = claim;
    const name = `\`${wordOf(claim.id)}\``;
    if (neverMerged.includes(claim)) {
      const reason = `${name} was never on ${branch}`;
      const message = `${reason}. If that work was abandoned, delete the line; if it is still to come, label it (planned).`;
      return { file, line, span, reason, message, neverMerged: true };
    }
    const removal = removals.get(claim);
    if (!removal || knowsOf(claim, removal)) return [];
    const renamedTo = removal.to && fromRoot(repository, removal.to);
    const words = describeRemoval(name, label(commits.get(removal.commit ?? "")), renamedTo);
    return { file, line, span, ...words, commit: removal.commit, renamedTo };
  });
}

/** A line that also gives the new path, or names the commit, as one drawn from a revert does, tells of the change. */
function knowsOf({ text, id }: Claim, { commit, to }: Removal): boolean {
  const newIds = to ? tailsOf(to).filter((each) => !id.endsWith(each)) : [];
  const namesNewPath = possibleCitations(text).some((citation) => newIds.includes(idOf(citation)));
  return namesNewPath || (text.match(/\b[0-9a-f]{7,}\b/g) ?? []).some((word) => commit?.startsWith(word));
}

function describeRemoval(name: string, where: string, renamedTo?: string): Pick<StaleLine, "reason" | "message"> {
  if (!renamedTo) {
    return {
      reason: `${name} was removed`,
      message: `${name} was removed in ${where}. Correct the line, or delete it.`,
    };
  }
  const now = `is now \`${renamedTo}\``;
  return { reason: `${name} ${now}`, message: `${name} was renamed in ${where}, and ${now}. Update the path.` };
}

function label(commit: CommitSummary | undefined): string {
  if (!commit) return "a change that is not committed yet";
  return `${commit.short} (${commit.date}, "${clip(oneLine(commit.subject), MAX_SUBJECT_CHARS)}")`;
}

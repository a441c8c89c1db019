// A code span is stale if the code has lost it since its line was learnt, or the default branch never had it.

import { codeOf, explain, UserError } from "../base/errors.ts";
import { remembering } from "../base/lists.ts";
import { clip, oneLine } from "../base/text.ts";
import { type CommitSummary, describeCommits } from "../git/history.ts";
import { GitError } from "../git/run.ts";
import { readDays } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { CODE_DIFFERS } from "../recall/shown.ts";
import { tailsOf } from "../text/citations.ts";
import { rank } from "../text/rank.ts";
import type { Block } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { type Claim, claimsIn, labelledBlock, possibleIds } from "./claims.ts";
import { isTask } from "./commands.ts";
import { createLossFinder } from "./losses.ts";
import { findNeverMerged } from "./never-merged.ts";
import { type CodeRemoval, findRemovals } from "./removals.ts";
import { fromRoot, openRepository, type Repository } from "./repository.ts";
import { findHolders, wordOf } from "./work-tree.ts";

/**
 * `file` is absolute, and `line` counts from 1. `commit` is the full id of the commit that removed the thing, absent
 * while that change is uncommitted, and `place` is where it was, from the repository's top. `renamedTo` is from the
 * root. With `differs`, the line is a user's decision that the code does not follow: either may be the wrong one.
 */
export type StaleLine = {
  file: string;
  line: number;
  span: string;
  /** A few words, for the mark beside the line. `message` is for a report. */
  reason: string;
  message: string;
  commit?: string;
  place?: string;
  differs?: boolean;
  renamedTo?: string;
  neverMerged?: boolean;
};
/**
 * `incomplete` says why stale lines may have been missed, and `failed` that the cause is a fault, not a known limit.
 * `holderOf` gives a place, from the root, that was found to hold what the wiki cites.
 */
export type Staleness = {
  stale: StaleLine[];
  holderOf?: (id: string) => string | undefined;
  incomplete?: string;
  failed?: boolean;
};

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
  const cited = pages.map((page) => possibleIds(page.text));
  if (cited.every((ids) => ids.length === 0)) return { stale: [] };
  const repository = openRepository(project);
  if (!("head" in repository)) return { stale: [], ...repository };
  const { holders, missing } = findHolders(repository, cited.flat());
  const claims = pages
    .filter((_, index) => cited[index]?.some((id) => missing.has(id)))
    .flatMap((page) => claimsIn(page, missing));
  const stale = claims.length > 0 ? judge(repository, claims) : [];
  const holderOf = (id: string): string | undefined => {
    const place = holders.get(id);
    return place && fromRoot(repository, place);
  };
  return { stale, holderOf, incomplete: repository.incomplete };
}

function judge(repository: Repository, claims: Claim[]): StaleLine[] {
  const findLosses = createLossFinder(repository);
  const removals = findRemovals(repository, findLosses, claims);
  const others = claims.filter((claim) => !removals.has(claim));
  const lackingBranches = findNeverMerged(repository, findLosses, others);
  const removers = [...removals.values()].flatMap(({ commit }) => commit ?? []);
  const commits = describeCommits(repository, removers);
  const isDecision = createDecisionTest(repository.project);
  return claims.flatMap((claim): StaleLine | [] => {
    const { file, line, span, id, block } = claim;
    const name = `${isTask(id) ? "the task " : ""}\`${wordOf(id)}\``;
    const branch = lackingBranches.get(claim);
    if (branch) {
      const words = isDecision(block) ? differing(`${name} is not on ${branch}`) : neverOn(name, branch);
      return { file, line, span, ...words, neverMerged: true };
    }
    const removal = removals.get(claim);
    if (!removal || knowsOf(claim, removal)) return [];
    const { commit, place, to, value } = removal;
    const renamedTo = to && fromRoot(repository, to);
    const where = label(commits.get(commit ?? ""));
    const words = value
      ? changed(`${name} is now \`${wordOf(value)}\``, where, isDecision(block))
      : removed(name, where, renamedTo, isDecision(block));
    return { file, line, span, ...words, commit, place, renamedTo };
  });
}

/** A line that also gives the new path or value, or names the commit, as one drawn from a revert does, tells of the change. */
function knowsOf({ text, id }: Claim, { commit, to, value }: CodeRemoval): boolean {
  const newIds = to ? tailsOf(to).filter((each) => !id.endsWith(each)) : [value];
  const namesNew = possibleIds(text).some((each) => newIds.includes(each));
  return namesNew || (text.match(/\b[0-9a-f]{7,}\b/g) ?? []).some((word) => commit?.startsWith(word));
}

type Words = Pick<StaleLine, "reason" | "message" | "differs">;

const REGRESSION = "The line is a user's decision, so this may be a regression: mend the code, or correct the line.";

function removed(name: string, where: string, renamedTo: string | undefined, isDecision: boolean): Words {
  if (renamedTo) {
    const now = `is now \`${renamedTo}\``;
    return { reason: `${name} ${now}`, message: `${name} was renamed in ${where}, and ${now}. Update the path.` };
  }
  const cure = isDecision ? REGRESSION : "Correct the line, or delete it.";
  return { reason: `${name} was removed`, message: `${name} was removed in ${where}. ${cure}` };
}

function changed(reason: string, where: string, isDecision: boolean): Words {
  if (isDecision) return differing(reason, `, since ${where}`);
  return { reason, message: `${reason}, since ${where}. Correct the line.` };
}

function neverOn(name: string, branch: string): Words {
  const reason = `${name} was never on ${branch}`;
  const cure = "If that work was abandoned, delete the line; if it is still to come, label it (planned).";
  return { reason, message: `${reason}. ${cure}` };
}

function differing(how: string, since = ""): Words {
  return { reason: CODE_DIFFERS + how, message: `The code differs: ${how}${since}. ${REGRESSION}`, differs: true };
}

function label(commit: CommitSummary | undefined): string {
  if (!commit) return "a change that is not committed yet";
  return `${commit.short} (${commit.date}, "${clip(oneLine(commit.subject), MAX_SUBJECT_CHARS)}")`;
}

// Which lines a user decided. Where the code does not follow one, the code may be what is wrong.

/** A block is judged by the note that is most like it, among those of the entries that it cites. */
export function createDecisionTest(project: Project): (block: Block) => boolean {
  const entriesOf = remembering((date) => readDays(project, [{ date }]));
  return (block) => {
    const { labels, sources } = labelledBlock(block);
    const entries = sources.flatMap(({ date, id }) => entriesOf(date).filter((entry) => entry.id === id));
    const notes = entries.flatMap((entry) => entry.notes).map((note) => ({ ...note, path: "" }));
    const [note] = rank(notes, block.words).found;
    return "rule" in labels || (note?.byUser === true && note.kind === "decision");
  };
}

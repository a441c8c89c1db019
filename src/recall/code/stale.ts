// A code span is stale if the code held it when its line was written, and does not now.

import { codeOf, explain, UserError } from "../../base/errors.ts";
import { clip, oneLine } from "../../base/text.ts";
import { git } from "../../project/git.ts";
import type { Project } from "../../project/project.ts";
import { articleOf } from "../../wiki/article.ts";
import type { Page } from "../../wiki/layout.ts";
import { citationsIn, idOf, possibleCitations, tellsOfPast } from "./citations.ts";
import { findMissing } from "./code.ts";
import { type Commit, describeCommits } from "./history.ts";
import { findRemovals } from "./removals.ts";
import { fromRoot, listCommits, openRepository, type Repository } from "./repository.ts";
import { readWriting } from "./written.ts";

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
};
/** `incomplete` says why stale lines may have been missed. */
export type Staleness = { stale: StaleLine[]; incomplete?: string };
type Miss = { file: string; line: number; text: string; span: string; id: string };

const MAX_SUBJECT_CHARS = 60;
const MAX_MERGE_BASE_COMMITS = 100;

/** Trouble with git or a source file stops no caller: it is told as `incomplete`. */
export function findStale(project: Project, pages: Page[]): Staleness {
  try {
    return check(project, pages);
  } catch (error) {
    if (!(error instanceof UserError) && !codeOf(error)) throw error;
    return { stale: [], incomplete: `Stale lines are not checked. ${explain(error)}` };
  }
}

function check(project: Project, pages: Page[]): Staleness {
  const cited = pages.map((page) => possibleCitations(page.text));
  if (cited.every((citations) => citations.length === 0)) return { stale: [] };
  const repository = openRepository(project);
  if (!("top" in repository)) return { stale: [], ...repository };
  const missing = findMissing(repository, cited.flat());
  const misses = pages
    .filter((_, index) => cited[index]?.some((citation) => missing.has(idOf(citation))))
    .flatMap((page) => missesIn(page, missing));
  return { stale: misses.length > 0 ? judge(repository, misses) : [], incomplete: repository.incomplete };
}

/** One for each span and line. */
function missesIn(page: Page, missing: Set<string>): Miss[] {
  const { file } = page;
  const { lines, spans } = articleOf(page);
  const misses = new Map<string, Miss>();
  for (const { text: span, line } of spans) {
    const id = citationsIn(span)
      .map(idOf)
      .findLast((each) => missing.has(each));
    const words = lines[line - 1] ?? "";
    if (id && !tellsOfPast(words, span)) misses.set(`${line} ${id}`, { file, line, text: words, span, id });
  }
  return [...misses.values()];
}

function judge(repository: Repository, misses: Miss[]): StaleLine[] {
  const writing = readWriting(repository);
  const claims = misses.map((miss) => ({
    ...miss,
    written: writing.commitOf(miss.text, miss.span) ?? repository.head,
  }));
  const written = new Set(claims.map((claim) => claim.written));
  const oldest = writing.commits.filter((commit) => written.has(commit)).slice(-MAX_MERGE_BASE_COMMITS);
  // Unrelated histories have no merge base: then all of history is read.
  const base = git(repository.project, ["merge-base", "--octopus", "HEAD", ...oldest])?.trim();
  const removals = findRemovals(repository, claims, listCommits(repository, [base ? `${base}..HEAD` : "HEAD", "--"]));
  const commits = describeCommits(
    repository,
    [...removals.values()].flatMap(({ commit }) => commit ?? []),
  );
  return claims.flatMap((claim) => {
    const removal = removals.get(claim);
    if (!removal) return [];
    const { file, line, span, id } = claim;
    const { commit } = removal;
    const renamedTo = removal.to && fromRoot(repository, removal.to);
    const where = label(commits.get(commit ?? ""));
    const message = renamedTo
      ? `\`${id.slice(1)}\` was renamed in ${where}, and is now \`${renamedTo}\`. Update the path.`
      : `\`${id.replace(/^\//, "")}\` was removed in ${where}. Correct the line, or delete it.`;
    const name = `\`${id.replace(/^\//, "")}\``;
    const reason = renamedTo ? `${name} is now \`${renamedTo}\`` : `${name} was removed`;
    return [{ file, line, span, reason, message, commit, renamedTo }];
  });
}

function label(commit: Commit | undefined): string {
  if (!commit) return "a change that is not committed yet";
  return `${commit.short} (${commit.date}, "${clip(oneLine(commit.subject), MAX_SUBJECT_CHARS)}")`;
}

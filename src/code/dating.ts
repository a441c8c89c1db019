// When each claim was made: on the day of its source entry, or else in the commit that wrote its line.
import { git } from "../project/author.ts";
import type { Claim } from "./claims.ts";
import { readArrivals } from "./history.ts";
import { listCommits, type Repository } from "./repository.ts";
import { readWriting } from "./written.ts";

/** `written` has the commit of each claim with no source. `arrivals` has the day on which a commit reached HEAD. */
export type Dating = { written: Map<Claim, string>; arrivals: Map<string, string> };

const MAX_MERGE_BASE_COMMITS = 100;

export function dateClaims(repository: Repository, claims: Claim[]): Dating {
  const unsourced = claims.filter(({ day }) => !day);
  const writing = unsourced.length > 0 ? readWriting(repository) : undefined;
  const commitOf = ({ text, span }: Claim): string => writing?.commitOf(text, span) ?? repository.head;
  return { written: new Map(unsourced.map((claim) => [claim, commitOf(claim)])), arrivals: readArrivals(repository) };
}

/** The commits that may be later than one of the claims, newest first. */
export function commitsSince(repository: Repository, claims: Claim[], { written, arrivals }: Dating): string[] {
  const [firstDay] = claims.flatMap(({ day }) => day ?? []).sort();
  const writers = new Set(claims.map((claim) => written.get(claim)));
  const oldest = [...arrivals.keys()].filter((commit) => writers.has(commit)).slice(-MAX_MERGE_BASE_COMMITS);
  // Unrelated histories have no merge base: then all of history is read.
  const base = git(repository.project, ["merge-base", "--octopus", "HEAD", ...oldest])?.trim();
  const later = new Set(listCommits(repository, [base ? `${base}..HEAD` : "HEAD", "--"]));
  return [...arrivals].filter(([commit, day]) => later.has(commit) || (firstDay && day >= firstDay)).map(([id]) => id);
}

/** An entry may tell of work that was merged later, so whatever arrived from its day on counts. */
export function isSinceEntry({ day }: Claim, commit: string | undefined, { arrivals }: Dating): boolean {
  return day !== undefined && (commit === undefined || (arrivals.get(commit) ?? "") >= day);
}

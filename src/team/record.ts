// What hooks, which start no git, know of the user's branch. Whoever moves the branch writes it down.

import { readJson } from "../base/files.ts";
import { currentBranch } from "../git/head.ts";
import type { GitPlace } from "../git/run.ts";
import type { Project } from "../project/project.ts";
import { type Store, statePath } from "../project/state.ts";

export type TeamRecord = {
  branch: string;
  /** The commits that it was made from: the default branch, the user's, and what was last pushed. */
  of: string;
  /** The last commits that the default branch was at, newest first. */
  bases: string[];
  /** How many files the branch changes. */
  unmerged: number;
  /** Whether some of that was never pushed. */
  unshared: boolean;
  /** The default branch's name, if its settings choose team mode. */
  chosenOn?: string;
};

export const TEAM_RECORD = "team.json";
/** The branch's changes, with paths from the root. */
export const UNMERGED_CHANGES = "unmerged.json";

export function readTeamRecord(store: Store): TeamRecord | undefined {
  return readJson<TeamRecord>(statePath(store, TEAM_RECORD));
}

/** A branch that is older than the team's choice has no such setting, and follows the default branch. */
export function inheritsTeamMode(location: Store & GitPlace): boolean {
  const chosenOn = readTeamRecord(location)?.chosenOn;
  return chosenOn !== undefined && currentBranch(location) !== chosenOn;
}

/** A sentence for the user, where their branch holds something that nobody else can see. */
export function describeUnshared(project: Project): string | undefined {
  const record = readTeamRecord(project);
  if (!record?.unshared) return undefined;
  const command = project.store.name === "branch" ? "cwm share" : "cwm share, or cwm share --here";
  return `There is something to share on ${record.branch}: run ${command}.`;
}

// What is known of the user's branch beside its operations. Hooks, which start no git, read it here.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../base/changes.ts";
import { readJson } from "../base/files.ts";
import { hash } from "../base/hash.ts";
import { currentBranch, headStamp, readRef } from "../git/head.ts";
import { historyStamp } from "../history/operations.ts";
import { changeTo } from "../project/journal.ts";
import { verdictStamp } from "../project/logs.ts";
import type { Project, Site } from "../project/project.ts";
import { type Store, statePath } from "../project/state.ts";

/** A commit that the remote's copy of the branch has been at, and the operations that were first seen there. */
export type Push = { commit: string; operations: string[] };

export type TeamRecord = {
  /** Empty until it is known. */
  branch: string;
  /** The default branch's full name, and the last commits that it was at, newest first. */
  baseRef?: string;
  bases: string[];
  /** The default branch's name, if its settings choose team mode. */
  chosenOn?: string;
  /** The commit of the default branch up to which landings have been looked for. */
  settledAt?: string;
  /** Those that are not known to be merged, oldest first. */
  pushes: Push[];
  /** A push that was begun. If cwm was killed then, the next fetch tells whether it arrived. */
  pushing?: Push;
  /** The last commit of the remote's copy. All that it holds is in the history. */
  remote?: string;
  /** The full name of that copy, as git fetches it. */
  remoteRef?: string;
  /** `fetchStamp` when the store last caught up. */
  lookedAt?: string;
  /** The hashes of the lines that cwm has put into a pull request's description. */
  described?: { url?: string; written: string[] };
  /** The commits and entries that have been taken in as operations, or that must not be. */
  taken: string[];
  /** `verdictStamp` at the last share. */
  sharedVerdicts?: string;
  /** Whether the proposal holds something that was never pushed. */
  unshared: boolean;
  /** The feature branch on which all of that was learnt. */
  learntOn?: string;
  /** By worktree, `stampOf` when its store last caught up. */
  caughtUp: Record<string, string>;
};

const RECORD = "branch.json";
/** Format 1's record, and its copy of the branch's changes. An older worker may write them again. */
export const OLD_RECORD = "team.json";
export const OLD_CHANGES = "unmerged.json";

const NEW_RECORD: TeamRecord = { branch: "", bases: [], pushes: [], taken: [], unshared: false, caughtUp: {} };

export function readTeamRecord(store: Store): TeamRecord {
  const record = readJson<TeamRecord>(statePath(store, RECORD));
  if (record) return record;
  const { branch, bases, chosenOn, unshared } = readJson<TeamRecord>(statePath(store, OLD_RECORD)) ?? NEW_RECORD;
  return { ...NEW_RECORD, branch, bases, chosenOn, unshared };
}

export function readOldChanges(project: Project): Change[] {
  const changes = readJson<Change[]>(statePath(project, OLD_CHANGES)) ?? [];
  return changes.map((change) => ({ ...change, file: path.resolve(project.root, change.file) }));
}

export function updateTeamRecord(store: Store, update: Partial<TeamRecord>): Change {
  return changeTo(statePath(store, RECORD), JSON.stringify({ ...readTeamRecord(store), ...update }));
}

/** It changes when a fetch brings news of the default branch, or of the remote's copy. */
export function fetchStamp(site: Site, { baseRef, remoteRef }: TeamRecord): string {
  return [baseRef, remoteRef].map((ref) => ref && readRef(site, ref)).join();
}

/** It changes with all that the store is made from: the operations, the verdicts, and four refs. */
export function stampOf(site: Site, record: TeamRecord): string {
  const own = record.branch && readRef(site, `refs/heads/${record.branch}`);
  return hash([historyStamp(site), verdictStamp(site), headStamp(site.root), own, fetchStamp(site, record)].join());
}

export function isBehind(site: Site): boolean {
  const record = readTeamRecord(site);
  return record.caughtUp[site.root] !== stampOf(site, record) || fs.existsSync(statePath(site, OLD_RECORD));
}

/** A branch that is older than the team's choice has no such setting, and follows the default branch. */
export function inheritsTeamMode(site: Site): boolean {
  const { chosenOn } = readTeamRecord(site);
  return chosenOn !== undefined && currentBranch(site) !== chosenOn;
}

/** A sentence for the user, where their branch holds something that nobody else can see. */
export function describeUnshared(project: Project): string | undefined {
  const { unshared, branch, learntOn } = readTeamRecord(project);
  if (!unshared) return undefined;
  if (learntOn && learntOn === currentBranch(project)) {
    return `There is something to share, all learnt on ${learntOn}: cwm share --here puts it with that work, and cwm share proposes it alone.`;
  }
  const command = project.store.name === "branch" ? "cwm share" : "cwm share, or cwm share --here";
  return `There is something to share on ${branch}: run ${command}.`;
}

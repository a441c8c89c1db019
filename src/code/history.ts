// Readers of git's history. Each asks about many commits at once, because starting git costs more than its answer.
// They use plumbing, whose output no user's configuration changes.

import { localDate } from "../base/time.ts";
import { readObjects } from "../git/run.ts";
import { placeOf, type Repository, readGit } from "./repository.ts";

/** A file that was deleted, or renamed `to` another. With no `commit`, that is not committed yet. */
export type Departure = { commit?: string; file: string; to?: string };
export type Commit = { short: string; date: string; subject: string };

const OBJECTS_AT_ONCE = 50;

/**
 * Every commit of HEAD, newest first, with the day on which it reached this branch. That is the day of the merge that
 * brought it, which may be long after it was made.
 */
export function readArrivals(repository: Repository): Map<string, string> {
  const listed = readGit(repository, ["rev-list", "--topo-order", "--timestamp", "--parents", "HEAD", "--"]);
  const rows = listed.trim().split("\n");
  const commits = new Map(
    rows.map((row) => row.split(" ")).map(([time, id = "", ...parents]) => [id, { time, parents, day: "" }]),
  );
  const trunk: string[] = [];
  for (let id: string | undefined = repository.head; id; id = commits.get(id)?.parents[0]) trunk.push(id);
  for (const tip of trunk.reverse()) {
    const day = localDate(new Date(Number(commits.get(tip)?.time) * 1000));
    const reached = [tip];
    for (const id of reached) {
      const commit = commits.get(id);
      if (!commit || commit.day) continue;
      commit.day = day;
      reached.push(...commit.parents);
    }
  }
  return new Map([...commits].map(([id, { day }]) => [id, day]));
}

/** The work tree's, then those of `commits` in their order. `renames` are git's options for finding those, if any. */
export function readDepartures(repository: Repository, commits: string[], renames: string[]): Departure[] {
  const options = ["-r", ...renames, "-z", "--name-status", "--diff-filter=DR"];
  const uncommitted = readGit(repository, ["diff-index", ...options, "HEAD", "--"]);
  const committed = readGit(repository, ["diff-tree", "--stdin", ...options], commits);
  const fields = (uncommitted + committed).split("\0").values();
  const take = (): string => fields.next().value ?? "";
  const departures: Departure[] = [];
  let commit: string | undefined;
  for (const field of fields) {
    if (field === "D") departures.push({ commit, file: take() });
    else if (field.startsWith("R")) departures.push({ commit, file: take(), to: take() });
    else commit = field;
  }
  return departures;
}

/** What git says in the given format of each object that exists. */
function checkObjects(repository: Repository, names: string[], format: string): [name: string, answer: string][] {
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name));
  if (asked.length === 0) return [];
  const answers = readGit(repository, ["cat-file", `--batch-check=${format}`], asked).split("\n");
  const pairs = asked.map((name, index): [string, string] => [name, answers[index] ?? ""]);
  return pairs.filter(([, answer]) => /^[0-9a-f]+$/.test(answer));
}

/** The object id of each `commit:path` that exists. */
export function findObjects(repository: Repository, names: string[]): Map<string, string> {
  return new Map(checkObjects(repository, names, "%(objectname)"));
}

/** The size in bytes of each object that exists. */
export function measureObjects(repository: Repository, ids: string[]): Map<string, number> {
  return new Map(checkObjects(repository, ids, "%(objectsize)").map(([id, size]) => [id, Number(size)]));
}

/** Each object's id and text, a few at a time. */
export function* readTexts(repository: Repository, ids: string[]): Generator<[id: string, text: string]> {
  for (let from = 0; from < ids.length; from += OBJECTS_AT_ONCE) {
    const asked = ids.slice(from, from + OBJECTS_AT_ONCE);
    const contents = readObjects(placeOf(repository), asked);
    yield* asked.map((id, index): [string, string] => [id, String(contents[index])]);
  }
}

export function describeCommits(repository: Repository, commits: string[]): Map<string, Commit> {
  if (commits.length === 0) return new Map();
  const output = readGit(repository, ["rev-list", "--no-walk", "--stdin", "--format=%h %as %s"], commits);
  const records = [...output.matchAll(/commit (\w+)\n(\w+) (\S+) ([^\n]*)/g)];
  return new Map(records.map(([, id = "", short = "", date = "", subject = ""]) => [id, { short, date, subject }]));
}

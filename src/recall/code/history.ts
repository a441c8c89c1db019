// Readers of git's history. Each asks about many commits at once, because starting git costs more than its answer.
// They use plumbing, whose output no user's configuration changes.
import { randomUUID } from "node:crypto";
import { type Repository, readGit } from "./repository.ts";

/** What a commit did to one file. With no `commit`, the change is in the work tree. */
export type Patch = { commit?: string; file: string; added: string[]; removed: string[] };
/** A file that was deleted, or renamed `to` another. */
export type Departure = { commit?: string; file: string; to?: string };
export type Commit = { short: string; date: string; subject: string };

/** The work tree's changes, then those of `commits` in their order. A rename is a removal and an addition. */
export function readPatches(repository: Repository, commits: string[], args: string[]): Patch[] {
  const options = ["-p", "-U0", "--ignore-submodules"];
  const uncommitted = readGit(repository, ["diff-index", ...options, "HEAD", ...args]);
  const committed = readGit(repository, ["diff-tree", "--stdin", "--root", ...options, ...args], commits);
  const patches: Patch[] = [];
  let commit: string | undefined;
  let patch: Patch = { file: "", added: [], removed: [] };
  let inHeader = false;
  for (const line of (uncommitted + committed).split("\n")) {
    if (line.startsWith("diff --git ")) {
      patch = { commit, file: fileOfHeader(line), added: [], removed: [] };
      patches.push(patch);
      inHeader = true;
    } else if (line.startsWith("@@")) inHeader = false;
    else if (!inHeader && line.startsWith("+")) for (const each of linesOf(line)) patch.added.push(each);
    else if (!inHeader && line.startsWith("-")) for (const each of linesOf(line)) patch.removed.push(each);
    else if (/^[0-9a-f]{40,}$/.test(line)) commit = line;
  }
  return patches;
}

/** To git, a file whose lines end in CR alone is one line. */
function linesOf(diffLine: string): string[] {
  return diffLine.slice(1).split("\r");
}

/** `diff --git a/x b/x` names one file twice, in quotes where the name has a quote or a backslash. */
function fileOfHeader(header: string): string {
  const both = header.slice("diff --git ".length);
  const first = both.slice(0, (both.length - 1) / 2);
  return first.startsWith('"') ? first.slice(3, -1).replace(/\\(["\\])/g, "$1") : first.slice(2);
}

/** In the same order as `readPatches`. */
export function readDepartures(repository: Repository, commits: string[]): Departure[] {
  const options = ["-r", "-M", "-z", "--name-status", "--diff-filter=DR"];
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

/** The object id of each `commit:path` that exists. */
export function findObjects(repository: Repository, names: string[]): Map<string, string> {
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name));
  const answers = readGit(repository, ["cat-file", "--batch-check=%(objectname)"], asked).split("\n");
  const pairs = asked.map((name, index): [string, string] => [name, answers[index] ?? ""]);
  return new Map(pairs.filter(([, answer]) => /^[0-9a-f]+$/.test(answer)));
}

/** The text of each object, by its id. */
export function readObjects(repository: Repository, ids: string[]): Map<string, string> {
  const asked = [...new Set(ids)];
  const divider = randomUUID();
  const texts = readGit(repository, ["cat-file", `--batch=${divider}`], asked).split(`${divider}\n`);
  return new Map(asked.map((id, index) => [id, texts[index + 1] ?? ""]));
}

export function describeCommits(repository: Repository, commits: string[]): Map<string, Commit> {
  if (commits.length === 0) return new Map();
  const output = readGit(repository, ["rev-list", "--no-walk", "--stdin", "--format=%h %as %s"], commits);
  const records = [...output.matchAll(/commit (\w+)\n(\w+) (\S+) ([^\n]*)/g)];
  return new Map(records.map(([, id = "", short = "", date = "", subject = ""]) => [id, { short, date, subject }]));
}

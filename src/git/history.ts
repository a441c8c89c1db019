// Questions about what commits did to files. Git searches its own history, for many words and commits at one start.
// These use plumbing, whose output no user's configuration changes. `top` is the top of the work tree, and every path
// is from there.

import { unless } from "../base/errors.ts";
import { chunkBySize } from "../base/lists.ts";
import { escapeRegExp } from "../base/text.ts";
import { readLog } from "./revisions.ts";
import { GitError, type GitPlace, linesOf, readObjects, run, tryRun } from "./run.ts";

/** What a commit did to a file. With no `commit`, the work tree differs from HEAD. `objects` are its versions. */
export type FileChange = { commit?: string; file: string; status: "A" | "D" | "M" | "T"; objects: string[] };
/** The lines of such a change that hold a word which was searched for. */
export type LineChange = { commit?: string; file: string; added: string[]; removed: string[] };
export type CommitSummary = { short: string; date: string; subject: string; body: string };

/** Windows allows a command 32,000 characters. */
const MAX_PATTERN_CHARS = 16_000;
const MERGE_BASES_AT_ONCE = 200;
const COMMIT = /^[0-9a-f]{40,}$/;

/** What keeps a clone from holding all of its files or history. */
export function readCloneLimits(top: GitPlace): { shallow: boolean; partial: boolean } {
  const partial = tryRun(top, ["config", "--get-regexp", "^(core\\.sparsecheckout|remote\\..*\\.promisor)$", "true"]);
  return { shallow: run(top, ["rev-parse", "--is-shallow-repository"]) === "true", partial: partial !== undefined };
}

export function readTop(place: GitPlace): string {
  return run(place, ["rev-parse", "--show-toplevel"]);
}

/** Submodules' files too. */
export function listTrackedDeep(top: GitPlace): string[] {
  return linesOf(run(top, ["ls-files", "-z", "--recurse-submodules"]), "\0");
}

/** Less those that git ignores. */
export function listUntracked(top: GitPlace): string[] {
  return linesOf(run(top, ["ls-files", "-z", "--others", "--exclude-standard"]), "\0");
}

/** The tracked files in which the work tree differs from a commit. A rename is two files. */
export function listDiffering(top: GitPlace, commit: string): string[] {
  return linesOf(run(top, ["diff", "--name-only", "--no-renames", "-z", commit, "--"]), "\0");
}

/** The commits of a range such as `main..HEAD`, newest first. With `pathspecs`, those that touch such a file. */
export function listCommits(top: GitPlace, range: string, pathspecs: string[] = []): string[] {
  return linesOf(run(top, ["rev-list", "--topo-order", "--full-history", range, "--", ...pathspecs]));
}

/** The newest commits of other branches, local or remote, that none of `tips` has. */
export function listUnmergedCommits(top: GitPlace, tips: string[], limit: number): string[] {
  return linesOf(run(top, ["rev-list", "--branches", "--remotes", `--max-count=${limit}`, "--not", ...tips, "--"]));
}

/** HEAD and its first parents: the states that this branch has been in, newest first. */
export function listTrunk(top: GitPlace): { commit: string; at: Date }[] {
  const rows = linesOf(run(top, ["rev-list", "--first-parent", "--timestamp", "HEAD", "--"]));
  return rows
    .map((row) => row.split(" "))
    .map(([time, commit = ""]) => ({ commit, at: new Date(Number(time) * 1000) }));
}

/** A commit that all of the given ones have. Undefined stands for the time before the first commit. */
export function commonAncestor(top: GitPlace, given: (string | undefined)[]): string | undefined {
  const commits = [...new Set(given)].filter((commit) => commit !== undefined);
  let base = given.includes(undefined) ? undefined : commits[0];
  for (let from = 1; base && from < commits.length; from += MERGE_BASES_AT_ONCE) {
    base = tryRun(top, ["merge-base", "--octopus", base, ...commits.slice(from, from + MERGE_BASES_AT_ONCE)]);
  }
  return base;
}

/** The newest commit that touched a file or folder. */
export function lastCommitOf(place: GitPlace, file: string): string | undefined {
  return readLog(place, ["-1", "--no-follow", "--format=%H", "HEAD", "--", `:(literal)${file}`]) || undefined;
}

export function describeCommits(top: GitPlace, commits: string[]): Map<string, CommitSummary> {
  if (commits.length === 0) return new Map();
  const output = run(top, ["rev-list", "--no-walk", "--stdin", "--format=%h %as %s%n%b%x00"], commits);
  const records = [...output.matchAll(/commit (\w+)\n(\w+) (\S+) ([^\n]*)\n([^\0]*)\0/g)];
  return new Map(
    records.map(([, id = "", short = "", date = "", subject = "", body = ""]) => [id, { short, date, subject, body }]),
  );
}

/** The work tree's changes, then those of `commits` in their order. A merge has none, and a rename is two. */
export function listFileChanges(top: GitPlace, commits: string[]): FileChange[] {
  const changes: FileChange[] = [];
  const fields = linesOf(compare(top, commits, ["-z"]), "\0").values();
  let commit: string | undefined;
  for (const field of fields) {
    const [, , before = "", after = "", status] = field.split(" ");
    if (status) {
      const objects = [before, after].filter((id) => /[^0]/.test(id));
      changes.push({ commit, file: fields.next().value ?? "", status: status as FileChange["status"], objects });
    } else commit = field;
  }
  return changes;
}

/** As `listFileChanges`, for the lines that hold one of `words`, in the files that match `pathspecs`. */
export function searchChanges(top: GitPlace, commits: string[], words: string[], pathspecs: string[]): LineChange[] {
  const sources = [...new Set(words)].map(escapeRegExp);
  // Matching bytes is several times faster than matching the characters of a locale.
  const place = { ...top, env: { ...top.env, LC_ALL: "C" } };
  const chunks = chunkBySize(sources, { sizeOf: (source) => source.length + 1, maxSize: MAX_PATTERN_CHARS });
  return chunks.flatMap((chunk) => {
    const pattern = chunk.join("|");
    // Without `--text`, git passes over a file that `.gitattributes` marks `-diff`.
    const patches = compare(place, commits, ["-p", "-U0", "--text", `-G${pattern}`], pathspecs);
    return parsePatches(patches, new RegExp(pattern));
  });
}

/** What a commit renamed, or with no commit, what `git mv` has. */
export function listRenames(top: GitPlace, commit?: string): { from: string; to: string }[] {
  const ask = (likeness: string): string => {
    const command = commit ? ["diff-tree", "--no-commit-id", commit] : ["diff-index", "HEAD"];
    return run(top, [...command, "-r", "-z", "--name-status", "--diff-filter=R", likeness, "--"]);
  };
  // To compare files git must read them all, and it may have lost one. An exact rename needs no reading.
  const listed = unless(GitError, () => ask("-M")) ?? ask("-M100%");
  return [...listed.matchAll(/R\d*\0([^\0]*)\0([^\0]*)/g)].map(([, from = "", to = ""]) => ({ from, to }));
}

/** The lines with a word that each commit added to each file. Here `place` may be below the top: paths are from it. */
export function listAddedLines(place: GitPlace, commits: string[]): LineChange[] {
  const options = ["--stdin", "--root", "-r", "-p", "-U0", "--diff-filter=AM", "--relative"];
  return commits.length > 0 ? parsePatches(run(place, ["diff-tree", ...options], commits), /\w{4}/) : [];
}

/** Those of `names` that git has, each an object's id or `commit:path`. `size` is in bytes. */
export function findObjects(top: GitPlace, names: string[]): Map<string, { id: string; size: number }> {
  const asked = [...new Set(names)].filter((name) => !/[\r\n]/.test(name));
  const answers = asked.length > 0 ? run(top, ["cat-file", "--batch-check"], asked).split("\n") : [];
  const objects = new Map<string, { id: string; size: number }>();
  for (const [index, answer] of answers.entries()) {
    const [, id, size] = /^([0-9a-f]+) \w+ (\d+)$/.exec(answer) ?? [];
    if (id) objects.set(asked[index] ?? "", { id, size: Number(size) });
  }
  return objects;
}

/** The text of each `commit:path` that exists. That of a folder means nothing. */
export function readVersions(top: GitPlace, names: string[]): Map<string, string> {
  const objects = findObjects(top, names);
  const ids = [...new Set([...objects.values()].map(({ id }) => id))];
  const texts = new Map(readObjects(top, ids).map((bytes, index) => [ids[index], bytes.toString()]));
  return new Map([...objects].map(([name, { id }]) => [name, texts.get(id) ?? ""]));
}

function compare(top: GitPlace, commits: string[], options: string[], pathspecs: string[] = []): string {
  const shared = ["-r", "--ignore-submodules", ...options];
  const uncommitted = run(top, ["diff-index", ...shared, "HEAD", "--", ...pathspecs]);
  if (commits.length === 0) return uncommitted;
  const committed = run(top, ["diff-tree", "--stdin", "--root", ...shared, "--", ...pathspecs], commits);
  return options.includes("-z") ? uncommitted + committed : `${uncommitted}\n${committed}`;
}

function parsePatches(patches: string, wanted: RegExp): LineChange[] {
  const changes: LineChange[] = [];
  let commit: string | undefined;
  let inHeader = false;
  for (const line of patches.split("\n")) {
    if (COMMIT.test(line)) commit = line;
    else if (line.startsWith("diff --git ")) {
      changes.push({ commit, file: fileOfHeader(line), added: [], removed: [] });
      inHeader = true;
    } else if (line.startsWith("@@")) inHeader = false;
    else if (!inHeader && wanted.test(line)) {
      // To git, a file whose lines end in CR alone is one line.
      const lines = line.slice(1).split("\r");
      changes.at(-1)?.[line.startsWith("+") ? "added" : "removed"].push(...lines.filter((each) => wanted.test(each)));
    }
  }
  return changes;
}

/** `diff --git a/x b/x` names one file twice, in quotes where the name has a quote or a backslash. */
function fileOfHeader(header: string): string {
  const both = header.slice("diff --git ".length);
  const first = both.slice(0, (both.length - 1) / 2);
  return first.startsWith('"') ? first.slice(3, -1).replace(/\\(["\\])/g, "$1") : first.slice(2);
}

// When a line of the wiki was written. `git blame` would need a process for each article; this needs one pass.
import path from "node:path";
import { relativePath } from "../base/files.ts";
import { lettersOf } from "../base/text.ts";
import { readCode } from "./code.ts";
import { describeCommits } from "./history.ts";
import { readPatches } from "./patches.ts";
import { listCommits, type Repository, readGit } from "./repository.ts";

/** `commits` are the wiki's, newest first. `commitOf` gives undefined for a line that is not committed yet. */
type Writing = { commits: string[]; commitOf: (line: string, span: string) => string | undefined };

/** A code span, or a link other than a dated source. */
const MAY_CITE = /`|(?<!\d{4}-\d\d-\d\d)\]\(/;

/** The lines that one commit took out of the wiki. */
type Revision = { commit?: string; removed: string[] };

/** A line that keeps this share of its words is the same line, edited. */
const SAME_LINE_SHARE = 0.5;

/**
 * A span dates from the first commit that cited it in that line. Moving the line, formatting it or editing a few of its
 * words leaves the date alone. So do the commits listed in `.git-blame-ignore-revs`.
 */
export function readWriting(repository: Repository): Writing {
  const { commits, pathspecs } = findWikiHistory(repository);
  const listed = readCode(path.join(repository.top, ".git-blame-ignore-revs"));
  const ignored = new Set<string | undefined>(listed.map((line) => line.replace(/#.*/, "").trim().toLowerCase()));
  const first = new Map<string, Revision>();
  let revision: Revision = { removed: [] };
  for (const { commit, added, removed } of readPatches(repository, commits, pathspecs)) {
    if (commit !== revision.commit) revision = { commit, removed: [] };
    for (const line of removed) revision.removed.push(line);
    for (const line of added) if (MAY_CITE.test(line)) first.set(lettersOf(line), revision);
  }

  const commitOf = (line: string, span: string, seen: Revision[] = []): string | undefined => {
    const made = first.get(lettersOf(line));
    if (!made || seen.includes(made)) return made?.commit;
    const earlier = findEarlier(made.removed, line, span, ignored.has(made.commit) ? 0 : SAME_LINE_SHARE);
    return earlier ? commitOf(earlier, span, [...seen, made]) : made.commit;
  };
  return { commits, commitOf };
}

/** The removed line that `line` was made from. Its neighbours count too, as the paragraph may have been wrapped anew. */
function findEarlier(removed: string[], line: string, span: string, share: number): string | undefined {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const words = wordsOf(line);
  return removed.find((each, index) => {
    if (!each.includes(`\`${span}\``)) return false;
    const old = new Set(wordsOf(removed.slice(Math.max(0, index - 1), index + 2).join(" ")));
    return words.filter((word) => old.has(word)).length >= words.length * share;
  });
}

/** The wiki's Markdown, and that of the folders from which a document may have moved into it. */
function findWikiHistory(repository: Repository): { commits: string[]; pathspecs: string[] } {
  const globOf = (folder: string, pattern: string): string =>
    `:(glob)${path.posix.join(folder.replace(/[*?[\\]/g, "\\$&"), pattern)}.[mM][dD]`;
  const wiki = relativePath(repository.top, repository.project.knowledgeDir);
  const commitsOf = (pathspecs: string[]): string[] =>
    listCommits(repository, ["--full-history", "HEAD", "--", ...pathspecs]);
  const own = [globOf(wiki, "**/*")];
  const commits = commitsOf(own);
  const options = ["--stdin", "--no-commit-id", "-r", "-z", "--name-only", "--diff-filter=D"];
  const outside = ["*.md", `:(exclude,literal)${wiki || "."}`];
  const deleted = readGit(repository, ["diff-tree", ...options, "--", ...outside], commits).split("\0");
  const folders = new Set(deleted.filter(Boolean).map((file) => path.posix.dirname(file)));
  const pathspecs = [...own, ...[...folders].map((folder) => globOf(folder, "*"))];
  return { commits: folders.size > 0 ? commitsOf(pathspecs) : commits, pathspecs };
}

/** Gives the day on which a line with a code span or a link was written, once it is committed. */
export function dateLines(repository: Repository): (line: string) => string | undefined {
  const { commits, commitOf } = readWriting(repository);
  const described = describeCommits(repository, commits);
  return (line) => described.get(commitOf(line, line.split("`")[1] ?? "") ?? "")?.date;
}

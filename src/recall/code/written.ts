// When a line of the wiki was written. `git blame` would need a process for each article; this needs one pass.
import path from "node:path";
import { relativePath } from "../../base/files.ts";
import { lettersOf } from "../../base/text.ts";
import { readCode } from "./code.ts";
import { describeCommits, type Patch, readPatches } from "./history.ts";
import { listCommits, type Repository, readGit } from "./repository.ts";

/** `commits` are the wiki's, newest first. `commitOf` gives undefined for a line that is not committed yet. */
type Writing = { commits: string[]; commitOf: (line: string, span: string) => string | undefined };

/** A code span, or a link other than a dated source. */
const MAY_CITE = /`|(?<!\d{4}-\d\d-\d\d)\]\(/;

/**
 * A line dates from the first commit that put its letters and digits anywhere in the wiki, so a move, a split or a
 * formatter leaves its date alone. So do rewrapping, and the commits listed in `.git-blame-ignore-revs`.
 */
export function readWriting(repository: Repository): Writing {
  const { commits, pathspecs } = findWikiHistory(repository);
  const listed = readCode(path.join(repository.top, ".git-blame-ignore-revs"));
  const ignored = new Set(listed.map((line) => line.replace(/#.*/, "").trim().toLowerCase()));
  const first = new Map<string, Patch>();
  for (const patch of readPatches(repository, commits, ["--text", "--", ...pathspecs])) {
    for (const line of patch.added) if (MAY_CITE.test(line)) first.set(lettersOf(line), patch);
  }

  const commitOf = (line: string, span: string, seen: Patch[] = []): string | undefined => {
    const letters = lettersOf(line);
    const patch = first.get(letters);
    if (!patch) return undefined;
    const earlier = patch.removed.find((each) => each.includes(`\`${span}\``));
    const reformatted = (): boolean =>
      (patch.commit !== undefined && ignored.has(patch.commit)) || lettersOf(patch.removed.join("")).includes(letters);
    if (earlier && !seen.includes(patch) && reformatted()) return commitOf(earlier, span, [...seen, patch]);
    return patch.commit;
  };
  return { commits, commitOf };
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

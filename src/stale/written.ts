// When a line of the wiki was written. `git blame` would need a process for each article; this needs one pass.
import path from "node:path";
import { relativePath } from "../base/files.ts";
import { lettersOf } from "../base/text.ts";
import { readCode } from "./code.ts";
import { type Patch, readPatches } from "./history.ts";
import { listCommits, type Repository } from "./repository.ts";

/** `commits` are the wiki's, newest first. `commitOf` gives HEAD for a line that is not committed yet. */
export type Writing = { commits: string[]; commitOf: (line: string, span: string) => string };

/**
 * A line dates from the first commit that put its letters and digits anywhere in the wiki, so a move, a split or a
 * formatter leaves its date alone. So do rewrapping, and the commits listed in `.git-blame-ignore-revs`.
 */
export function readWriting(repository: Repository): Writing {
  const wiki = `:(literal)${relativePath(repository.top, repository.project.knowledgeDir) || "."}`;
  const commits = listCommits(repository, ["--full-history", "HEAD", "--", wiki]);
  const listed = readCode(path.join(repository.top, ".git-blame-ignore-revs"));
  const ignored = new Set(listed.map((line) => line.replace(/#.*/, "").trim().toLowerCase()));
  const first = new Map<string, Patch>();
  for (const patch of readPatches(repository, commits, [wiki])) {
    for (const line of patch.added) if (line.includes("`")) first.set(lettersOf(line), patch);
  }

  const commitOf = (line: string, span: string, seen: Patch[] = []): string => {
    const letters = lettersOf(line);
    const patch = first.get(letters);
    if (!patch) return repository.head;
    const earlier = patch.removed.find((each) => each.includes(`\`${span}\``));
    const reformatted = (): boolean =>
      (patch.commit !== undefined && ignored.has(patch.commit)) || lettersOf(patch.removed.join("")).includes(letters);
    if (earlier && !seen.includes(patch) && reformatted()) return commitOf(earlier, span, [...seen, patch]);
    return patch.commit ?? repository.head;
  };
  return { commits, commitOf };
}

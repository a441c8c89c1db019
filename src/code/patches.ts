// What commits did to files, line by line, as a stream: a history may be far larger than memory.
// This uses git's plumbing, whose output no user's configuration changes.
import { streamGit } from "../git/stream.ts";
import { isCodeFile, MAX_FILE_BYTES, NOT_CODE } from "./code.ts";
import { measureObjects } from "./history.ts";
import { placeOf, type Repository } from "./repository.ts";

/** What a commit did to one file, or a part of that. With no `commit`, the change is in the work tree. */
export type Patch = { commit?: string; file: string; added: string[]; removed: string[] };

/** Without `--text`, git shows no lines of a file that `.gitattributes` marks `-diff`. */
const OPTIONS = ["-p", "-U0", "--text", "--ignore-submodules"];
const COMMITTED = ["diff-tree", "--stdin", "--root"];
const COMMITS_AT_ONCE = 1000;
const MAX_PATCH_LINES = 20_000;
/** Each is an argument, and the system limits those. */
const MAX_EXCLUDED_FILES = 200;
const COMMIT = /^[0-9a-f]{40,}$/;
/** Spares git the diffs of files that `isCodeFile` would drop anyway. */
const SKIPPED = [...NOT_CODE.map((extension) => `*.${extension}`), "*-lock.*", "*.min.*"].map((glob) => `:!${glob}`);

/** The work tree's changes, then those of `commits` in their order. A rename is a removal and an addition. */
export function* readPatches(repository: Repository, commits: string[], pathspecs: string[]): Generator<Patch> {
  const place = placeOf(repository);
  yield* parsePatches(streamGit(place, ["diff-index", ...OPTIONS, "HEAD", "--", ...pathspecs]));
  yield* parsePatches(streamGit(place, [...COMMITTED, ...OPTIONS, "--", ...pathspecs], commits));
}

/** As `readPatches`, for the files that count as code. A caller that stops early spares git the older commits. */
export function* readCodePatches(repository: Repository, commits: string[]): Generator<Patch> {
  yield* readCodeChanges(repository, ["diff-index", "HEAD"]);
  for (let from = 0; from < commits.length; from += COMMITS_AT_ONCE) {
    yield* readCodeChanges(repository, COMMITTED, commits.slice(from, from + COMMITS_AT_ONCE));
  }
}

function* readCodeChanges(repository: Repository, command: string[], commits?: string[]): Generator<Patch> {
  const place = placeOf(repository);
  const changes = streamGit(place, [...command, "-r", "--ignore-submodules", "--"], commits);
  const excluded = findUnreadable(repository, changes).map((file) => `:(exclude,literal)${file}`);
  const lines = streamGit(place, [...command, ...OPTIONS, "--", ...SKIPPED, ...excluded], commits);
  for (const patch of parsePatches(lines)) if (isCodeFile(patch.file)) yield patch;
}

/** The files with a version among git's raw `changes` that is too large to be code, or that the repository has lost. */
function findUnreadable(repository: Repository, changes: Iterable<string>): string[] {
  const versions: [object: string, file: string][] = [];
  for (const line of changes) {
    const [, before = "", after = "", file = ""] = /^:\d+ \d+ (\w+) (\w+) \w\t(.*)/.exec(line) ?? [];
    for (const object of [before, after]) if (/[^0]/.test(object)) versions.push([object, file]);
  }
  const sizes = measureObjects(repository, [...new Set(versions.map(([object]) => object))]);
  const lost = versions.find(([object, file]) => !sizes.has(object) && isCodeFile(file));
  if (lost)
    repository.incomplete ??= `The check for stale lines is incomplete: git cannot read an old version of ${lost[1]}. Run git fsck.`;
  const files = versions.filter(([object]) => (sizes.get(object) ?? Infinity) > MAX_FILE_BYTES).map(([, file]) => file);
  return [...new Set(files)].slice(0, MAX_EXCLUDED_FILES);
}

function* parsePatches(lines: Iterable<string>): Generator<Patch> {
  let patch: Patch = { file: "", added: [], removed: [] };
  let inHeader = false;
  for (const line of lines) {
    const next = nextPatch(patch, line);
    if (next && !isEmpty(patch)) yield patch;
    patch = next ?? patch;
    if (line.startsWith("diff --git ")) inHeader = true;
    else if (line.startsWith("@@")) inHeader = false;
    else if (!inHeader) addLine(patch, line);
  }
  if (!isEmpty(patch)) yield patch;
}

const isEmpty = ({ added, removed }: Patch): boolean => added.length + removed.length === 0;

/** The patch that starts at this line, if one does. */
function nextPatch({ commit, file, added, removed }: Patch, line: string): Patch | undefined {
  if (line.startsWith("diff --git ")) return { commit, file: fileOfHeader(line), added: [], removed: [] };
  if (COMMIT.test(line)) return { commit: line, file: "", added: [], removed: [] };
  return added.length + removed.length > MAX_PATCH_LINES ? { commit, file, added: [], removed: [] } : undefined;
}

function addLine({ added, removed }: Patch, line: string): void {
  if (line[0] !== "+" && line[0] !== "-") return;
  // To git, a file whose lines end in CR alone is one line.
  for (const each of line.slice(1).split("\r")) (line[0] === "+" ? added : removed).push(each);
}

/** `diff --git a/x b/x` names one file twice, in quotes where the name has a quote or a backslash. */
function fileOfHeader(header: string): string {
  const both = header.slice("diff --git ".length);
  const first = both.slice(0, (both.length - 1) / 2);
  return first.startsWith('"') ? first.slice(3, -1).replace(/\\(["\\])/g, "$1") : first.slice(2);
}

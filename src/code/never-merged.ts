// Names and paths that the default branch never had: work that was abandoned, or is not merged yet.
// Most names that a repository never held are a library's, so a claim counts only with a sign that it means our own.

import path from "node:path";
import { defaultBranch } from "../git/branches.ts";
import { isIgnored } from "../git/ignored.ts";
import { readCache, writeCache } from "../project/state.ts";
import { idOf, possibleCitations } from "../text/citations.ts";
import type { Claim } from "./claims.ts";
import { declaredIn, findMentions, idsOfPath, withFolders } from "./code.ts";
import { findAbsent } from "./exists.ts";
import { readCodePatches } from "./patches.ts";
import { listCommits, listFiles, prefixOf, type Repository, readGit } from "./repository.ts";
import { isUnreal } from "./tense.ts";

/** The `ids` that no commit up to `tips` added. */
type Searched = { tips: string[]; ids: string[] };

const SEARCHED = "never-merged.json";
const MAX_UNMERGED_COMMITS = 300;
/** With no library's name before it, and not in capitals, as the variables of other programs are. */
const OWN_NAME = /^(?=.*[a-z])[\w$]+(?:\(|$)/;
const PLACEHOLDER = /(?<![a-z])(?:foo|bar|baz|my|your|some|example|xxx|yyyy)(?![a-z])|\[|\.\.\./;

/** The claims, and the name of the default branch. A shallow clone cannot tell what never was. */
export function findNeverMerged(repository: Repository, all: Claim[]): { claims: Claim[]; branch?: string } {
  const possible = all.filter(({ pending, setting, id }) => !pending && !isUnreal(setting) && !PLACEHOLDER.test(id));
  const branch = possible.length > 0 && !repository.shallow ? defaultBranch(repository.project) : undefined;
  if (!branch) return { claims: [] };
  const tips = [repository.head, branch.commit];
  const absent = findAbsent(repository.project, possible.map(nameOf));
  const unknown = possible.filter((claim) => absent?.has(nameOf(claim)));

  const unmerged = ["--branches", "--remotes", `--max-count=${MAX_UNMERGED_COMMITS}`, "--not", ...tips];
  const elsewhere = findAdded(repository, idsOf(unknown), unmerged, (lines) =>
    declaredIn(lines.map((line) => line.trim())),
  );
  const places = readPlaces(repository);
  const ours = unknown.filter((claim) => elsewhere.has(claim.id) || seemsOurs(repository, claim, places));
  return { claims: keepNeverAdded(repository, ours, tips), branch: branch.name };
}

/** To be sure of "never" takes all of history, so an id that was searched for before needs only the new commits. */
function keepNeverAdded(repository: Repository, claims: Claim[], tips: string[]): Claim[] {
  if (claims.length === 0) return [];
  const searched = readCache<Searched>(repository.project, SEARCHED) ?? { tips: [], ids: [] };
  const fresh = idsOf(claims).filter((id) => !searched.ids.includes(id));
  const added = new Set([
    ...findAdded(repository, searched.ids, ["--ignore-missing", ...tips, "--not", ...searched.tips]),
    ...findAdded(repository, fresh, tips),
  ]);
  const ids = [...searched.ids, ...fresh].filter((id) => !added.has(id));
  writeCache(repository.project, SEARCHED, { tips, ids } satisfies Searched);
  return claims.filter(({ id }) => !added.has(id));
}

export const nameOf = ({ id }: Claim): string => id.replace(/^\//, "");

const idsOf = (claims: Claim[]): string[] => [...new Set(claims.map(({ id }) => id))];

/** The ids that some commit of `revisions` added, as a file or in one. `read` picks what counts of the lines. */
function findAdded(
  repository: Repository,
  ids: string[],
  revisions: string[],
  read = (lines: string[]): string[] => lines,
): Set<string> {
  const wanted = new Set(ids);
  const commits = wanted.size > 0 ? listCommits(repository, [...revisions, "--"]) : [];
  if (commits.length === 0) return new Set();
  const args = ["diff-tree", "--stdin", "--root", "--no-commit-id", "-r", "-z", "--name-only", "--diff-filter=A"];
  const places = withFolders(readGit(repository, args, commits).split("\0"));
  const prefix = prefixOf(repository);
  const found = new Set([...places].flatMap((place) => idsOfPath(prefix, place)).filter((id) => wanted.has(id)));
  for (const { commit, added } of readCodePatches(repository, commits)) {
    if (found.size === wanted.size) break;
    if (commit) for (const id of findMentions(read(added), wanted)) found.add(id);
  }
  return found;
}

/** The ids of the work tree's files, and of its folders. */
type Places = { files: Set<string>; folders: Set<string> };

function readPlaces(repository: Repository): Places {
  const files = listFiles(repository);
  const prefix = prefixOf(repository);
  const idsIn = (places: Iterable<string>): Set<string> =>
    new Set([...places].flatMap((each) => idsOfPath(prefix, each)));
  return { files: idsIn(files), folders: idsIn(withFolders(files.map((file) => path.posix.dirname(file)))) };
}

/** People write of examples and of other projects' code. A compiled line tells what a session saw in this one. */
function seemsOurs(repository: Repository, claim: Claim, places: Places): boolean {
  if (!claim.day) return false;
  return claim.id.startsWith("/") ? isOurPath(repository, claim, places) : isOurName(claim, places);
}

/** A file below one of our folders, which git would not ignore. */
function isOurPath(repository: Repository, claim: Claim, { folders }: Places): boolean {
  const isInFolder = /^(?:\.\/)?\w/.test(claim.span) && folders.has(`/${claim.id.split("/")[1]}`);
  const { root, env } = repository.project;
  return isInFolder && path.extname(claim.id) !== "" && !isIgnored(path.join(root, nameOf(claim)), env);
}

/** A name beside one of our files, or one that opens its sentence, or a call that is not said to be someone else's. */
function isOurName({ span, setting }: Claim, { files }: Places): boolean {
  const cited = possibleCitations(`${setting.before} ${setting.after}`);
  if (cited.some((citation) => files.has(idOf(citation)))) return true;
  const isSubject = /^(?:the )?$/i.test(setting.before);
  return OWN_NAME.test(span) && (isSubject || (span.includes("(") && !/'s $/.test(setting.before)));
}

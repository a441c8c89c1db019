// Which commits took a name or a path out of the code, or put one in.

import { groupBy, remembering } from "../base/lists.ts";
import {
  commonAncestor,
  type FileChange,
  findObjects,
  listCommits,
  listFileChanges,
  searchChanges,
} from "../git/history.ts";
import { readCache, writeCache } from "../project/state.ts";
import type { Repository } from "./repository.ts";
import { findInCode, idsOfPath, isCodeFile, MAX_FILE_BYTES, NOT_CODE, withFolders, wordOf } from "./work-tree.ts";

/** A file or folder that came or went `whole`, or a file in whose text an id did. With no `commit`, in the work tree. */
export type Trace = { id: string; commit?: string; place: string; whole: boolean };
/** Asks for the losses of an id in the commits that `after` lacks, or with no `after`, in all. */
export type Query = { id: string; after?: string };
/** By query: what was found up to the commit `tip`. */
type Searched = Record<string, { tip: string; losses: Trace[] }>;

const SEARCHED = "lost-names.json";
const MAX_CACHED_QUERIES = 20_000;
/** Each is an argument, and the system limits those. */
const MAX_EXCLUDED_FILES = 200;
/** Spares git the diffs of files that `isCodeFile` would drop anyway. */
const SKIPPED = [...NOT_CODE.map((extension) => `*.${extension}`), "*-lock.*", "*.min.*"].map((glob) => `:!${glob}`);

const keyOf = ({ id, after = "" }: Query): string => `${after} ${id}`;

/** Gives the losses for each query, newest first. Reading old commits is slow, so each is read once for a query. */
export function findLosses(repository: Repository, queries: Query[]): (query: Query) => Trace[] {
  const { project, head } = repository;
  const searched = readCache<Searched>(project, SEARCHED) ?? {};
  const due = queries.filter((query) => searched[keyOf(query)]?.tip !== head);
  const tips = findObjects(
    repository,
    due.map((query) => searched[keyOf(query)]?.tip ?? head),
  );
  const startOf = (query: Query): string | undefined => tips.get(searched[keyOf(query)]?.tip ?? "")?.id ?? query.after;
  const starts = [...new Set(due.map(startOf))];
  const base = starts.every((start) => start !== undefined) ? commonAncestor(repository, starts) : undefined;
  const commits = due.length > 0 ? listCommits(repository, head, base) : [];
  const found = groupBy(
    findTraces(
      repository,
      commits,
      queries.map(({ id }) => id),
      "removed",
    ),
    ({ id }) => id,
  );

  const commitsAfter = remembering((after) => listCommits(repository, head, after || undefined));
  for (const query of due) {
    const known = [...(searched[keyOf(query)]?.losses ?? []), ...(found.get(query.id) ?? [])];
    const distinct = new Map(known.map((loss) => [`${loss.commit} ${loss.whole} ${loss.place}`, loss]));
    const byCommit = groupBy(distinct.values(), ({ commit }) => commit);
    const later = known.length > 0 ? commitsAfter(query.after ?? "") : [];
    searched[keyOf(query)] = { tip: head, losses: later.flatMap((commit) => byCommit.get(commit) ?? []) };
  }
  if (due.length > 0 && !repository.incomplete) {
    writeCache(project, SEARCHED, Object.fromEntries(Object.entries(searched).slice(-MAX_CACHED_QUERIES)));
  }
  return (query) => {
    const uncommitted = found.get(query.id)?.filter(({ commit }) => !commit) ?? [];
    return [...uncommitted, ...(searched[keyOf(query)]?.losses ?? [])];
  };
}

/** Where the work tree or one of `commits` added or removed one of `ids`. `read` says which ids some lines hold. */
export function findTraces(
  repository: Repository,
  commits: string[],
  ids: string[],
  side: "added" | "removed",
  read = findInCode,
): Trace[] {
  const wanted = new Set(ids);
  if (wanted.size === 0) return [];
  const changes = listFileChanges(repository, commits);
  const traces: Trace[] = [];
  for (const { commit, file } of changes.filter(({ status }) => status === (side === "added" ? "A" : "D"))) {
    for (const place of withFolders([file])) {
      const named = idsOfPath(repository.prefix, place).filter((id) => wanted.has(id));
      traces.push(...named.map((id) => ({ id, commit, place, whole: true })));
    }
  }
  const pathspecs = [...SKIPPED, ...findUnreadable(repository, changes).map((file) => `:(exclude,literal)${file}`)];
  for (const change of searchChanges(repository, commits, ids.map(wordOf), pathspecs)) {
    const { commit, file } = change;
    if (isCodeFile(file))
      for (const id of read(file, change[side], wanted)) traces.push({ id, commit, place: file, whole: false });
  }
  return traces;
}

/** The files with a version that is too large to be code, or that the repository has lost. */
function findUnreadable(repository: Repository, changes: FileChange[]): string[] {
  const known = findObjects(
    repository,
    changes.flatMap(({ objects }) => objects),
  );
  const lost = changes.find(({ file, objects }) => isCodeFile(file) && objects.some((id) => !known.has(id)));
  if (lost) {
    repository.incomplete ??= `The check for stale lines is incomplete: git cannot read an old version of ${lost.file}. Run git fsck.`;
  }
  const isUnreadable = (id: string): boolean => (known.get(id)?.size ?? Infinity) > MAX_FILE_BYTES;
  const files = changes.filter(({ objects }) => objects.some(isUnreadable)).map(({ file }) => file);
  return [...new Set(files)].slice(0, MAX_EXCLUDED_FILES);
}

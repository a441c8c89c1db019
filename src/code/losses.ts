// Which commits took a name or a path out of the code, or put one in.

import { withParents } from "../base/file-tree.ts";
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
import { coreOf, findOwn, idsOfPath, isCodeFile, MAX_FILE_BYTES, NOT_CODE } from "./work-tree.ts";

/** A file or folder that came or went `whole`, or a file in whose text an id did. With no `commit`, in the work tree. */
export type Trace = { id: string; commit?: string; place: string; whole: boolean };
/** Asks for the losses of an id in the commits that `after` lacks, or with no `after`, in all. */
export type LossQuery = { id: string; after?: string };
/** What was found of an id in the commits that `tip` has and `base` lacks. */
type Searched = { tip: string; base?: string; losses: Trace[] };

const SEARCHED = "lost-names.json";
/** Each is an argument, and the system limits those. */
const MAX_EXCLUDED_FILES = 200;
/** Spares git the diffs of files that `isCodeFile` would drop anyway. */
const SKIPPED = [...NOT_CODE.map((extension) => `*.${extension}`), "*-lock.*", "*.min.*"].map((glob) => `:!${glob}`);

/** Gives the losses for each query, newest first. */
export type LossFinder = (queries: LossQuery[]) => (query: LossQuery) => Trace[];

/** Reading old commits is slow, so each is read once for an id, and the result is cached. */
export function createLossFinder(repository: Repository): LossFinder {
  const { project, head } = repository;
  const searched = new Map(readCache<[string, Searched][]>(project, SEARCHED));
  const commitsIn = remembering((range) => new Set(listCommits(repository, range)));
  // Git may have dropped a commit that was searched.
  const searchedTips = [...searched.values()].map(({ tip }) => tip);
  const tips = findObjects(repository, searchedTips);
  for (const [id, { tip }] of searched) if (!tips.has(tip)) searched.delete(id);

  return (queries) => {
    const ids = [...new Set(queries.map(({ id }) => id))];
    const earlier = ids.map((id) => searched.get(id) ?? { tip: head, base: head, losses: [] });
    const starts = [...queries.map(({ after }) => after), ...earlier.map((each) => each.base)];
    const base = commonAncestor(repository, starts);
    const ranges = [...new Set(earlier.map((each) => rangeOf(each.tip, each.base)))].map(commitsIn);
    const unread = [...commitsIn(rangeOf(head, base))].filter((commit) => ranges.some((range) => !range.has(commit)));
    const found = groupBy(findTraces(repository, unread, ids, "removed"), ({ id }) => id);
    for (const id of ids) {
      const known = [...(searched.get(id)?.losses ?? []), ...(found.get(id) ?? [])].filter(({ commit }) => commit);
      const distinct = new Map(known.map((loss) => [JSON.stringify(loss), loss]));
      searched.set(id, { tip: head, base, losses: [...distinct.values()] });
    }
    if (!repository.incomplete) writeCache(project, SEARCHED, [...searched]);
    return ({ id, after }) => {
      const uncommitted = found.get(id)?.filter(({ commit }) => !commit) ?? [];
      const byCommit = groupBy(searched.get(id)?.losses ?? [], ({ commit }) => commit);
      const later = byCommit.size > 0 ? [...commitsIn(rangeOf(head, after))] : [];
      return [...uncommitted, ...later.flatMap((commit) => byCommit.get(commit) ?? [])];
    };
  };
}

const rangeOf = (tip: string, base?: string): string => (base ? `${base}..${tip}` : tip);

/** Where the work tree or one of `commits` added or removed one of `ids`. `read` says which ids some lines hold. */
export function findTraces(
  repository: Repository,
  commits: string[],
  ids: string[],
  side: "added" | "removed",
  read = findOwn,
): Trace[] {
  const wanted = new Set(ids);
  if (wanted.size === 0) return [];
  const changes = listFileChanges(repository, commits);
  const traces: Trace[] = [];
  for (const { commit, file } of changes.filter(({ status }) => status === (side === "added" ? "A" : "D"))) {
    for (const place of withParents([file])) {
      const named = idsOfPath(repository.prefix, place).filter((id) => wanted.has(id));
      traces.push(...named.map((id) => ({ id, commit, place, whole: true })));
    }
  }
  // `reply.raw` has the shape of a file's name, and a string that once held it is no sign that it was one.
  const words = ids.filter((id) => id.lastIndexOf("/") !== 0).map(coreOf);
  const pathspecs = [...SKIPPED, ...findUnreadable(repository, changes).map((file) => `:(exclude,literal)${file}`)];
  for (const change of searchChanges(repository, commits, words, pathspecs)) {
    const { commit, file } = change;
    if (isCodeFile(file))
      for (const id of read(file, change[side], wanted)) traces.push({ id, commit, place: file, whole: false });
  }
  return traces;
}

/** The files with a version that is too large to be code, or that the repository has lost. */
function findUnreadable(repository: Repository, changes: FileChange[]): string[] {
  const versions = changes.flatMap(({ objects }) => objects);
  const known = findObjects(repository, versions);
  const lost = changes.find(({ file, objects }) => isCodeFile(file) && objects.some((id) => !known.has(id)));
  if (lost) {
    repository.incomplete ??= `The check for stale lines is incomplete: git cannot read an old version of ${lost.file}. Run git fsck.`;
  }
  const isUnreadable = (id: string): boolean => (known.get(id)?.size ?? Infinity) > MAX_FILE_BYTES;
  const files = changes.filter(({ objects }) => objects.some(isUnreadable)).map(({ file }) => file);
  return [...new Set(files)].slice(0, MAX_EXCLUDED_FILES);
}

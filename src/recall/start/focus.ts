// Which articles bear on the folder and the branch that a session works in.

import path from "node:path";
import { unless } from "../../base/errors.ts";
import { relativePath } from "../../base/files.ts";
import { defaultBranch, USUAL_DEFAULTS } from "../../git/branches.ts";
import { currentBranch, headStamp } from "../../git/head.ts";
import { listChangedSince } from "../../git/log.ts";
import { GitError } from "../../git/run.ts";
import type { Project } from "../../project/project.ts";
import { readCache, writeCache } from "../../project/state.ts";
import { folderTerm, pathTerm, termsOf } from "../../text/words.ts";
import { EVERYDAY_RARITY, type Lookup } from "../lookup/lookup.ts";
import type { Candidate } from "./articles.ts";

const BRANCH_FILES = "branch-files.json";
const MAX_FILES = 50;
/** An article has about this share of a word in its title or summary. */
const TOPIC_SHARE = 65;
const TOUCHED_FACTOR = 20;

/** The most useful first. Each wiki's own come in order of their worth. */
export function byUse(candidates: Candidate[], lookups: Lookup[], dir: string): Candidate[] {
  const touched = new Map(lookups.map((lookup) => [lookup, findTouched(lookup, dir)]));
  if (lookups.length === 1 && [...touched.values()].every(({ size }) => size === 0)) return candidates;
  const useOf = ({ lookup, article }: Candidate): number =>
    article.worth * (touched.get(lookup)?.has(article.place) ? TOUCHED_FACTOR : 1);
  return candidates.toSorted((a, b) => useOf(b) - useOf(a));
}

/** Those that cite something in `dir`, cite a file that the branch changes, or are about a word of the branch's name. */
function findTouched(lookup: Lookup, dir: string): Set<number> {
  const project = lookup.project.readBy ?? lookup.project;
  // This only orders the start text, which a session must get even where git fails.
  const { branch = "", files = [] } = unless(GitError, () => readWork(project)) ?? {};
  const cited = [
    folderTerm(relativePath(project.root, dir)),
    ...files.flatMap((file) => [file, path.posix.dirname(file), path.posix.basename(file)]).map(pathTerm),
  ];
  const topics = termsOf(path.posix.basename(branch)).map(lookup.term);
  return new Set([
    ...[...new Set(cited)].flatMap((term) => lookup.term(term).places),
    ...topics.flatMap(({ rarity, places, shares }) =>
      places.filter((_, at) => rarity > EVERYDAY_RARITY && (shares[at] ?? 0) >= TOPIC_SHARE),
    ),
  ]);
}

/** Undefined on a default branch. */
function readWork(project: Project): { branch: string; files: string[] } | undefined {
  const branch = currentBranch(project);
  return branch && !USUAL_DEFAULTS.includes(branch) ? { branch, files: readBranchFiles(project) } : undefined;
}

/** The files that the branch's commits change. Git is asked once for each move of HEAD. */
function readBranchFiles(project: Project): string[] {
  const head = headStamp(project.root);
  const known = readCache<{ head?: string; files: string[] }>(project, BRANCH_FILES);
  if (known && known.head === head) return known.files;
  const base = defaultBranch(project)?.commit;
  const files = base ? listChangedSince(project, base).slice(0, MAX_FILES) : [];
  writeCache(project, BRANCH_FILES, { head, files });
  return files;
}

// The pull-request check: what a change, from the merge base to the work tree, means for the wiki.

import path from "node:path";
import { UserError } from "../base/errors.ts";
import { isInside } from "../base/files.ts";
import { listCommits, listDiffering, listUntracked } from "../git/history.ts";
import { mergeBase, resolveCommit } from "../git/revisions.ts";
import type { Project } from "../project/project.ts";
import { citationsIn, idOf, possibleCitations } from "../text/citations.ts";
import { articleOf } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { fromRoot, listWorkTree, openRepository, type Repository } from "./repository.ts";
import { findStale, type StaleLine, type Staleness } from "./stale.ts";
import { idsOfPath } from "./work-tree.ts";

type TouchedLine = { file: string; line: number; message: string };

/**
 * `stale` has the lines that the change made stale, and `older` those that were stale before. `touched` has the other
 * lines that cite one of the files that it `changed`. Without git there is no `base`, and nothing is known.
 */
type Effects = Staleness & { older: StaleLine[]; touched: TouchedLine[]; changed?: Set<string>; base?: string };

export function findStaleSince(project: Project, pages: Page[], ref: string): Effects {
  const repository = openRepository(project);
  // Whatever the reason, the check that was asked for has not been made.
  if (!("head" in repository)) return { stale: [], older: [], touched: [], ...repository, failed: true };
  const base = findBase(repository, ref);
  const commits = new Set(listCommits(repository, `${base}..HEAD`));
  const files = [...listDiffering(repository, base), ...listUntracked(repository)];
  const changed = new Set(files.map((file) => path.join(repository.root, file)));
  const all = findStale(project, pages);
  const stale = all.stale.filter(({ commit, neverMerged, file }) =>
    neverMerged ? changed.has(file) : !commit || commits.has(commit),
  );
  const touched = findTouched(repository, pages, files).filter(
    ({ file, line }) => !stale.some((each) => each.file === file && each.line === line),
  );
  const older = all.stale.filter((line) => !stale.includes(line));
  return { stale, older, touched, changed, base, incomplete: all.incomplete, failed: all.failed };
}

function findBase({ project, head, shallow }: Repository, ref: string): string {
  const commit = /^[^^]/.test(ref) && resolveCommit(project, ref);
  const base = commit && mergeBase(project, commit, head);
  if (base) return base;
  const cause = commit ? "shares no history with HEAD" : "is not a branch, tag or commit here";
  const cure = shallow
    ? "This clone is shallow: run git fetch --unshallow, or in CI check out the whole history."
    : "Give one such as origin/main, and fetch it first if need be.";
  throw new UserError(`--since "${ref}" ${cause}. ${cure}`);
}

function findTouched(repository: Repository, pages: Page[], files: string[]): TouchedLine[] {
  const changed = indexChanged(repository, files);
  return pages
    .filter(({ text }) => possibleCitations(text).some((citation) => changed.has(idOf(citation))))
    .flatMap((page) => {
      const lines = new Map<number, Set<string>>();
      for (const { text: span, line } of articleOf(page).spans) {
        for (const source of citationsIn(span).flatMap((citation) => changed.get(idOf(citation)) ?? [])) {
          lines.set(line, (lines.get(line) ?? new Set<string>()).add(`\`${fromRoot(repository, source)}\``));
        }
      }
      return [...lines].map(([line, sources]) => {
        const message = `This change touches ${[...sources].join(" and ")}. Check that the line still holds.`;
        return { file: page.file, line, message };
      });
    });
}

/** Each changed file, by the ids that can only mean it: a bare `index.ts` may as well mean one that did not change. */
function indexChanged(repository: Repository, all: string[]): Map<string, string> {
  const { root, project, prefix } = repository;
  const files = new Set(all.filter((file) => !isInside(project.knowledgeDir, path.join(root, file))));
  const changed = new Map([...files].flatMap((file) => idsOfPath(prefix, file).map((id) => [id, file] as const)));
  for (const other of listWorkTree(repository).filter((file) => !files.has(file))) {
    for (const id of idsOfPath(prefix, other)) if (changed.get(id) !== prefix + id.slice(1)) changed.delete(id);
  }
  return changed;
}

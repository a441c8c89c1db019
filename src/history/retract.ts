// Taking out what was forgotten or rejected. `forget` does it, and compile does it again after a merge brings it back.

import { type Change, foldChanges } from "../base/changes.ts";
import { groupBy } from "../base/lists.ts";
import { readRetractions } from "../project/articles.ts";
import { readOpenDays } from "../project/logs.ts";
import { readArticles, readLogs, withChanges } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { articleOf, type Block } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import type { Entry } from "../wiki/log.ts";
import { forgetEntry, withdrawNotes } from "../wiki/log-edit.ts";
import { citesRetracted, findRetracted, type Retractions, retractFrom } from "../wiki/retraction.ts";
import { listOperations } from "./operations.ts";
import { replay } from "./perform.ts";

/** A block of an article. `line` counts from 1. */
export type BlockPlace = { file: string; line: number; text: string };
/** `kept` are the blocks that cite a retracted entry, and that only a person can mend. */
export type Removal = { changes: Change[]; removed: BlockPlace[]; kept: BlockPlace[] };

export function planRemoval(pages: Page[], retractions: Retractions): Removal {
  const removal: Removal = { changes: [], removed: [], kept: [] };
  for (const page of pages.filter(({ text }) => citesRetracted(text, retractions))) {
    const { file, exact } = page;
    const { removed, kept } = findRetracted(articleOf(page), retractions);
    const placeOf = ({ start, words }: Block): BlockPlace => ({ file, line: start + 1, text: words });
    const statements = removed.filter(({ heading }) => !heading);
    const stays = exact === undefined ? [...kept, ...statements] : kept;
    removal.kept.push(...stays.map(placeOf));
    if (exact === undefined || removed.length === 0) continue;
    removal.removed.push(...statements.map(placeOf));
    removal.changes.push({ file, before: exact, after: retractFrom(exact, retractions) });
  }
  return removal;
}

/** All that is retracted goes from the articles and the logs, and each line that it had replaced comes back. */
export function planRetraction(project: Project): Removal {
  const { pages } = readArticles(project);
  const retractions = readRetractions(project, pages);
  const removal = planRemoval(pages, retractions);
  const takenOut = (id: string): boolean =>
    removal.changes.some(({ before, after }) => before?.includes(id) && !after?.includes(id));
  const replacers = [...retractions].filter(([id, { replacing }]) => replacing?.size && takenOut(id));
  const tidied = replacers.flatMap(([entry]) => listOperations(project, { kind: "tidy", entry }));
  const putBacks = tidied.filter(({ forgets }) => forgets);
  const putBack = replay(withChanges(project, removal.changes), putBacks);
  const erased = eraseFromLogs(project, readOpenDays(project).entries);
  return { ...removal, changes: foldChanges([...removal.changes, ...putBack.changes, ...erased]) };
}

/** A log that is not UTF-8 is left as it is. */
function eraseFromLogs(project: Project, entries: Entry[]): Change[] {
  const withRemnants = entries.filter(({ remnant }) => remnant);
  const remnants = groupBy(withRemnants, ({ file }) => file);
  return readLogs(project, [...remnants.keys()]).pages.flatMap(({ file, exact }) => {
    if (exact === undefined) return [];
    const erase = (log: string, { id, result, withdrawn }: Entry): string =>
      result === "forgotten" ? forgetEntry(file, log, id) : withdrawNotes(file, log, id, withdrawn);
    return { file, before: exact, after: (remnants.get(file) ?? []).reduce(erase, exact) };
  });
}

// Taking out what was forgotten or rejected. `forget` does it, and compile does it again after a merge brings it back.
import type { Change } from "../../base/changes.ts";
import { groupBy } from "../../base/lists.ts";
import { transact } from "../../project/journal.ts";
import { readOpenDays } from "../../project/logs.ts";
import { readArticles, readLogs } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { articleOf, type Block } from "../../wiki/article.ts";
import { displayPath, type Page } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import { forgetEntry, withdrawNotes } from "../../wiki/log-edit.ts";
import { citesRetracted, findRetracted, type Retractions, retractFrom } from "../../wiki/retraction.ts";
import type { CompileReport } from "./report.ts";

/** A block of an article. `line` counts from 1. */
export type Place = { file: string; line: number; text: string };
/** `kept` are the blocks that cite a retracted entry, and that only a person can mend. */
export type Removal = { changes: Change[]; removed: Place[]; kept: Place[] };

export function planRemoval(pages: Page[], retractions: Retractions): Removal {
  const removal: Removal = { changes: [], removed: [], kept: [] };
  for (const page of pages.filter(({ text }) => citesRetracted(text, retractions))) {
    const { file, exact } = page;
    const { removed, kept } = findRetracted(articleOf(page), retractions);
    const placeOf = ({ start, words }: Block): Place => ({ file, line: start + 1, text: words });
    const statements = removed.filter(({ heading }) => !heading);
    const stays = exact === undefined ? [...kept, ...statements] : kept;
    removal.kept.push(...stays.map(placeOf));
    if (exact === undefined || removed.length === 0) continue;
    removal.removed.push(...statements.map(placeOf));
    removal.changes.push({ file, before: exact, after: retractFrom(exact, retractions) });
  }
  return removal;
}

/** Takes forgotten words out of the logs that hold these entries. A log that is not UTF-8 is left as it is. */
function planScrub(project: Project, entries: Entry[]): Change[] {
  const remnants = groupBy(
    entries.filter(({ remnant }) => remnant),
    ({ file }) => file,
  );
  return readLogs(project, [...remnants.keys()]).pages.flatMap(({ file, exact }) => {
    if (exact === undefined) return [];
    const scrub = (log: string, { id, result, withdrawn }: Entry): string =>
      result === "forgotten" ? forgetEntry(file, log, id) : withdrawNotes(file, log, id, withdrawn);
    return { file, before: exact, after: (remnants.get(file) ?? []).reduce(scrub, exact) };
  });
}

export function removeRetracted(
  project: Project,
  retractions: Retractions,
): Pick<CompileReport, "changes" | "stillCited"> {
  const { changes, kept } = transact(project, () => {
    const removal = planRemoval(retractions.size > 0 ? readArticles(project).pages : [], retractions);
    return { ...removal, changes: [...removal.changes, ...planScrub(project, readOpenDays(project).entries)] };
  });
  return { changes, stillCited: kept.map(({ file, line }) => ({ path: displayPath(project, file), line })) };
}

// What sessions have taught since the user was last told: the entries after a point in the history.
import { readIfThere, writeWithoutFsync } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { type Store, statePath } from "../project/state.ts";
import { retractedHere } from "../project/verdicts.ts";
import { isImported } from "../wiki/log.ts";
import type { NewEntry } from "../wiki/log-edit.ts";
import type { Note } from "../wiki/notes.ts";
import { listOperations } from "./operations.ts";

/** The id of the last operation that the user has been told of. */
export const toldPath = (store: Store): string => statePath(store, "told");

/** Oldest first. Unless `dry`, they count as told from now on. */
export function takeNews(project: Project, dry: boolean): Note[] {
  const operations = listOperations(project, { kind: "entry", after: readIfThere(toldPath(project)) });
  const newest = operations.at(-1);
  if (!newest) return [];
  if (!dry) writeWithoutFsync(toldPath(project), newest.id);
  const retracted = retractedHere(project);
  const isNews = (entry: NewEntry): boolean =>
    entry.meta.session !== "note" && !isImported(entry) && !retracted.has(entry.id);
  return operations.flatMap(({ entry }) => (entry && isNews(entry) ? entry.notes : []));
}

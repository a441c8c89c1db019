import { UserError } from "../base/errors.ts";
import { readExact, relativePath, removeFile } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import { readDrafts, retractInDrafts } from "../learn/compile/drafts.ts";
import { retractionChanges } from "../learn/compile/publish.ts";
import { removeRaw } from "../learn/flush/raw.ts";
import { readArticles } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { changeTo, transact } from "../project/state/journal.ts";
import { dropRemembered, listRemembered, readProjectEntries, retract } from "../project/state/ledger.ts";
import { listSnapshots } from "../project/state/snapshots.ts";
import { viewPath } from "../project/state/store.ts";
import { forgetEntry } from "../wiki/log-edit.ts";
import { retractedIds } from "../wiki/retracted.ts";
import { linesCiting } from "../wiki/sources.ts";

/** Paths are from the root. `stillCited` are the lines that have other sources too, a person's words, or are curated. */
export type Forgotten = {
  id: string;
  changed: string[];
  removed: string[];
  stillCited: { path: string; line: number }[];
};

/** Retracts an entry for good: its notes, the blocks drawn from it alone, and every copy in the state. */
export function forget(project: Project, given: string): Forgotten {
  const id = given.toLowerCase().replace(/^.*#/, "");
  const result: Omit<Forgotten, "stillCited"> = { id, changed: [], removed: [] };
  transact(project, () => {
    const { entries } = readProjectEntries(project);
    const ids = retractedIds(entries).add(id);
    const logs = new Set(entries.filter((entry) => entry.id === id).map(({ file }) => file));
    const raw = removeRaw(project, id);
    if (logs.size + raw.length === 0 && !listRemembered(project).some((entry) => entry.id === id)) {
      throw new UserError(
        `No entry has the id "${given}". An id is the 8 characters after # in a source link, or in an entry's <a id>.`,
      );
    }
    const articles = retractionChanges(readArticles(project).pages, ids);
    for (const { file, after } of articles)
      result[after === null ? "removed" : "changed"].push(relativePath(project.root, file));
    // Snapshots hold the text, and an undo after this would revert something other than the last change.
    const snapshots = listSnapshots(project);
    const tainted = articles.length > 0 || snapshots.some((snapshot) => JSON.stringify(snapshot).includes(id));
    return [
      retract(project, [id]),
      ...[...logs].map((file) => changeTo(file, forgetEntry(file, readExact(file) ?? "", id))),
      ...articles,
      ...raw,
      ...retractInDrafts(project, ids),
      dropRemembered(project, id),
      ...(tainted ? snapshots.map(({ file }) => changeTo(file, null)) : []),
    ];
  });
  removeFile(viewPath(project));
  return { ...result, stillCited: findCiting(project, id) };
}

function findCiting(project: Project, id: string): Forgotten["stillCited"] {
  const drafts = (readDrafts(project)?.drafts ?? []).map(({ draftFile, text }) => ({
    file: draftFile,
    text: toLf(text),
  }));
  return [...readArticles(project).pages, ...drafts].flatMap(({ file, text }) =>
    linesCiting(text, new Set([id])).map((index) => ({ path: relativePath(project.root, file), line: index + 1 })),
  );
}

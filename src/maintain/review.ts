// Settling the drafts: a person accepts them, rejects them, or has merged them by hand.
import fs from "node:fs";
import path from "node:path";
import { UserError } from "../base/errors.ts";
import { readExact, relativePath } from "../base/files.ts";
import { toLf } from "../base/text.ts";
import { type Draft, readDrafts, removalChanges } from "../learn/compile/drafts.ts";
import { changesToMark, changesToPublish, type Results } from "../learn/compile/publish.ts";
import type { Project } from "../project/project.ts";
import { manifestPath } from "../project/state/backlog.ts";
import { type Change, transact } from "../project/state/journal.ts";
import { readProjectEntries } from "../project/state/ledger.ts";
import { curatedTexts, openArticle, removeDrawnFrom } from "../wiki/article-edit.ts";
import { findCurated } from "../wiki/curated.ts";
import { retractedIds } from "../wiki/retracted.ts";
import { merge } from "./merge.ts";

export type Verdict = "accept" | "reject" | "done";

/** Returns the paths of the drafts, and how many entries were marked. */
export function resolveDrafts(project: Project, verdict: Verdict): { drafts: string[]; entries: number } {
  const settled = { drafts: [] as string[], entries: 0 };
  transact(project, () => {
    const set = readDrafts(project);
    if (!set) throw new UserError("No drafts await review. Make some with cwm compile --pending.");
    settled.drafts = set.drafts.map(({ articleFile }) => relativePath(project.root, articleFile));
    settled.entries = set.results.size;
    const removal = removalChanges(project, set);
    if (verdict === "done") return [...changesToMark(project, set.results), ...removal];
    if (verdict === "reject") {
      const rejected: Results = new Map(
        [...set.results].map(([key, result]) => [key, result === "used" ? "rejected" : result]),
      );
      return [...changesToMark(project, rejected), ...removal];
    }
    const { entries } = readProjectEntries(project);
    if (!entries.some((entry) => [...set.results.keys()].some((key) => key.startsWith(entry.id)))) {
      throw new UserError(
        "The entries behind these drafts are not in this checkout. Switch back to their branch, or run cwm review --reject.",
      );
    }
    const retracted = retractedIds(entries);
    const changes = set.drafts.map((draft) => accept({ ...draft, text: removeDrawnFrom(draft.text, retracted) }));
    return [...changesToPublish(project, changes, set.results, Date.now()), ...removal];
  });
  removeEmptyFolders(path.dirname(manifestPath(project)));
  return settled;
}

function accept({ articleFile, draftFile, base, text }: Draft): Change {
  const { fault } = findCurated(toLf(text));
  if (fault) throw new UserError(`${draftFile}:${fault.line}: ${fault.message}.`);
  const before = readExact(articleFile);
  const after =
    before === base || before === text
      ? text
      : base !== null && before !== null
        ? merge(base, before, text)
        : undefined;
  // A person may edit a curated block in the draft, but not one that was curated after the draft was made.
  const curatedIn = (exact?: string | null): string[] => curatedTexts(openArticle(exact ?? ""));
  const kept = new Set([base, after].flatMap(curatedIn));
  if (after !== undefined && curatedIn(before).every((block) => kept.has(block)))
    return { file: articleFile, before, after };
  throw new UserError(
    `${articleFile} has changed since its draft was made, and the two conflict. Nothing was accepted. ` +
      "Merge the drafts by hand and run cwm review --done, or run cwm review --reject.",
  );
}

function removeEmptyFolders(dir: string): void {
  for (const item of fs.readdirSync(dir, { withFileTypes: true })) {
    if (item.isDirectory()) removeEmptyFolders(path.join(dir, item.name));
  }
  if (fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
}

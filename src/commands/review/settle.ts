// Settling drafts: a person accepts or rejects them, all or note by note, or has merged them by hand.

import fs from "node:fs";
import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { relativePath } from "../../base/files.ts";
import { changesToDiscard, changesToRedraft, type Draft, type Drafts, readDrafts } from "../../history/drafts.ts";
import { dropOperation, type EntryMark, entryIdsOf, idOfKey, listOperations } from "../../history/operations.ts";
import { marksFor, perform, rebaseOnto, type Work } from "../../history/perform.ts";
import { type BlockEdit, blockEdits } from "../../history/rebase.ts";
import { readRetractions } from "../../project/articles.ts";
import { transact } from "../../project/journal.ts";
import { readEntries } from "../../project/logs.ts";
import { manifestPath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { parseArticle } from "../../wiki/article.ts";
import { retractFrom } from "../../wiki/retraction.ts";
import { refuseWhileEditsWait } from "../changes.ts";
import { forget } from "../forget/command.ts";
import { type DraftedNote, findNamedNotes, readDraftedNotes, withEdits } from "./notes.ts";

export type Verdict = "accept" | "reject" | "done";
/** The drafts' paths, the number of entries that were marked, and the notes that were settled or still wait. */
type Settled = { drafts: string[]; entries: number; notes: string[]; waiting: string[] };

/** What one verdict covers. A line that is drawn from two notes settles both. */
type Share = { covers: (edit: BlockEdit) => boolean; notes: DraftedNote[]; left: DraftedNote[] };

/** With no `names`, it settles all. */
export function settleDrafts(project: Project, verdict: Verdict, names: string[]): Settled {
  const { settled, withdrawn } = transact(project, () => planSettling(project, verdict, names));
  for (const name of withdrawn) forget(project, name);
  pruneEmptyTree(path.dirname(manifestPath(project)));
  return settled;
}

function planSettling(project: Project, verdict: Verdict, names: string[]) {
  const set = readDrafts(project);
  if (!set) throw new UserError("No drafts await review. Make some with cwm compile --pending.");
  const share = findShare(project, set, names);
  const isLast = share.left.length === 0;
  const has = (notes: DraftedNote[], key: string): boolean => notes.some(({ entry }) => entry.id === idOfKey(key));
  const marks = marksFor(readEntries(project).entries, set.marks);
  const reached = marks.filter(({ key }) => isLast || has(share.notes, key));
  const finished = reached.filter(({ key }) => !has(share.left, key));
  // A mark is for a whole entry. Where others of its notes wait or were accepted, a rejected note is taken out of it.
  const withdrawn = share.notes.filter(
    ({ entry }) => verdict === "reject" && (entry.result === "used" || has(share.left, `${entry.id}-`)),
  );
  const discarded = finished.filter(({ key }) => !has(withdrawn, key));
  const work = verdict === "accept" ? toAccept(project, set.drafts, reached, share) : toDiscard(discarded, verdict);
  const held = listOperations(project, { kind: "compile", status: "held" }).filter(
    (operation) => !operation.drafts && entryIdsOf(operation).some((id) => entryIdsOf({ marks: reached }).includes(id)),
  );
  const touched = set.drafts.filter((draft) => isLast || blockEdits([draft]).some(share.covers));
  const settled: Settled = {
    drafts: touched.map(({ file }) => relativePath(project.root, file)),
    entries: finished.length,
    notes: share.notes.map(({ name }) => name),
    waiting: share.left.map(({ name }) => name),
  };
  const redraft = (draft: Draft): Change[] =>
    touched.some(({ file }) => file === draft.file) ? restOf(draft, verdict, share) : [draft];
  const changes = [
    ...perform(project, work),
    ...held.map((operation) => dropOperation(project, operation)),
    ...(isLast ? changesToDiscard(project, set) : changesToRedraft(project, redraft, entryIdsOf({ marks: finished }))),
  ];
  return { settled, withdrawn: withdrawn.map(({ name }) => name), changes };
}

function findShare(project: Project, set: Drafts, names: string[]): Share {
  const drafted = readDraftedNotes(project, set);
  if (names.length === 0) return { covers: () => true, notes: drafted.waiting, left: [] };
  const named = findNamedNotes(drafted, names);
  const covers = (edit: BlockEdit): boolean => drafted.notesOf(edit).some((note) => named.includes(note));
  const others = blockEdits(set.drafts).filter((edit) => !covers(edit));
  const left = [...new Set(others.flatMap(drafted.notesOf))];
  return { covers, notes: drafted.waiting.filter((note) => !left.includes(note)), left };
}

/** What still waits of a draft. Accepted edits become part of its base, and rejected ones leave it. */
function restOf(draft: Draft, verdict: Verdict, { covers, notes, left }: Share): Change[] {
  const rest =
    verdict === "accept"
      ? { ...draft, before: withEdits(draft, covers, left) }
      : { ...draft, after: withEdits(draft, (edit) => !covers(edit), notes) };
  return blockEdits([rest]).length > 0 ? [rest] : [];
}

function toDiscard(marks: EntryMark[], verdict: Verdict): Work {
  const reject = (mark: EntryMark): EntryMark => (mark.result === "used" ? { ...mark, result: "rejected" } : mark);
  return { kind: "tidy", marks: verdict === "reject" ? marks.map(reject) : marks };
}

function toAccept(project: Project, drafts: Draft[], marks: EntryMark[], { covers, notes, left }: Share): Work {
  if (marks.length > 0 && marks.every(({ date }) => date === "")) {
    throw new UserError(
      "The entries behind these drafts are not in this checkout. Switch back to their branch, or run cwm review --reject.",
    );
  }
  refuseWhileEditsWait(project, "accepted", drafts);
  const texts = drafts.map(({ after }) => ({ text: after }));
  const retractions = readRetractions(project, texts);
  const proposed = drafts.map((draft): Change => {
    const { fault } = parseArticle(draft.after).curated;
    if (fault) throw new UserError(`${draft.draftFile}:${fault.line}: ${fault.message}.`);
    const after = left.length > 0 ? withEdits(draft, covers, left) : draft.after;
    return { file: draft.file, before: retractFrom(draft.before, retractions), after: retractFrom(after, retractions) };
  });
  const standing = proposed.filter(({ after }) => after !== null);
  const { changes, conflicts } = rebaseOnto(project, standing);
  if (conflicts[0]) {
    throw new UserError(
      `${conflicts[0].file} has changed since its draft was made, and the two conflict. Nothing was accepted. ` +
        "Merge the drafts by hand and run cwm review --done, or run cwm review --reject.",
    );
  }
  // `undo` rejects whole entries, so it must take an entry's accepted notes back together.
  const started = new Set(notes.filter(({ entry }) => entry.result === "used").map(({ entry }) => entry.id));
  const earlier = [...started].flatMap((entry) =>
    listOperations(project, { kind: "compile", status: "applied", entry }),
  );
  return { kind: "compile", changes, marks, at: earlier.at(-1)?.at ?? Date.now() };
}

function pruneEmptyTree(dir: string): void {
  for (const item of fs.readdirSync(dir, { withFileTypes: true })) {
    if (item.isDirectory()) pruneEmptyTree(path.join(dir, item.name));
  }
  if (fs.readdirSync(dir).length === 0) fs.rmdirSync(dir);
}

// The drafts, note by note: which edit came from which note.

import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import type { Drafts } from "../../history/drafts.ts";
import { idOfKey } from "../../history/operations.ts";
import { marksFor } from "../../history/perform.ts";
import { type BlockEdit, blockEdits, newlyCited, rebase } from "../../history/rebase.ts";
import { readEntries } from "../../project/logs.ts";
import type { Project } from "../../project/project.ts";
import { overlap } from "../../text/negation.ts";
import { wordsOfBlock } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { describeGuardChanges, guardsOf, renderGuard } from "../../wiki/guards.ts";
import type { Entry, LoggedNote } from "../../wiki/log.ts";
import { editTriggers, printOfTrigger, triggersOf } from "../../wiki/triggers.ts";

/** `name` is as in `a1b2c3d4#2`. `prints` are those of the lines that compile drafted from it. */
export type DraftedNote = LoggedNote & { name: string; entry: Entry; prints: string[] };
/** `waiting` are the notes that have an edit in the drafts. */
type DraftedNotes = { waiting: DraftedNote[]; notesOf: (edit: BlockEdit) => DraftedNote[] };

export function readDraftedNotes(project: Project, set: Drafts): DraftedNotes {
  const { entries } = readEntries(project);
  const used = marksFor(entries, set.marks).filter(({ result }) => result === "used");
  const all = used.flatMap(({ key, written = [] }) => {
    const entry = entries.find(({ id }) => id === idOfKey(key));
    if (!entry) return [];
    return entry.notes.flatMap((note): DraftedNote | [] => {
      const prints = written.filter(({ notes }) => notes.includes(note.number)).map(({ print }) => print);
      return note.kind === "todo" ? [] : { ...note, entry, name: `${entry.id}#${note.number}`, prints };
    });
  });
  const notesOf = (edit: BlockEdit): DraftedNote[] => findNotes(edit, all);
  const withEdits = new Set(blockEdits(set.drafts).flatMap(notesOf));
  return { waiting: all.filter((note) => withEdits.has(note)), notesOf };
}

/** A removal, a link, or a line that a person has reworded goes with the note that is most like it. */
function findNotes(edit: BlockEdit, all: DraftedNote[]): DraftedNote[] {
  const cited = newlyCited(edit);
  const candidates = cited.length > 0 ? all.filter(({ entry }) => cited.includes(entry.id)) : all;
  const words = wordsOfBlock(edit.text ?? edit.old);
  const recorded = candidates.filter(({ prints }) => edit.text && prints.includes(fingerprint(words)));
  const likeness = ({ text }: DraftedNote): number => overlap(words, text).shared;
  return recorded.length > 0 ? recorded : candidates.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, 1);
}

/** An entry's id alone stands for all its notes. */
export function findNamedNotes({ waiting }: DraftedNotes, names: string[]): DraftedNote[] {
  return names.flatMap((given) => {
    const found = waiting.filter(({ name, entry }) => [name, entry.id].includes(given.toLowerCase()));
    if (found.length > 0) return found;
    throw new UserError(`No drafted note is named "${given}". Nothing was settled. cwm review lists them, as ID#N.`);
  });
}

/** A draft's base, with only some of the draft's edits, and the triggers that came from none of the notes `leftOut`. */
export function withEdits(draft: Change, keep: (edit: BlockEdit) => boolean, leftOut: DraftedNote[]): string | null {
  const onto = { read: () => draft.before, articles: () => [] };
  const [made] = rebase([draft], onto, { keep }).changes;
  if (!made?.after) return made ? made.after : draft.before;
  const isOwn = (phrase: string): boolean => !leftOut.some(({ prints }) => prints.includes(printOfTrigger(phrase)));
  return editTriggers(made.after, [], triggersOf(draft.after ?? "").filter(isOwn));
}

/** What the edits do to guards, and why a note's guard waits. A reviewer must not miss these. */
export function describeGuards(edits: BlockEdit[], notes: LoggedNote[]): string[] {
  const inForce = (block = ""): string => (block.includes("(doubted:") ? "" : wordsOfBlock(block));
  const changes = describeGuardChanges(
    edits.map(({ old }) => inForce(old)),
    edits.map(({ text }) => inForce(text)),
  );
  const broad = notes.filter(({ wouldStop }) => wouldStop);
  const reasons = broad.map(
    ({ text, wouldStop }) => `Broad guard, which would stop ${wouldStop}. ${guardsOf(text).map(renderGuard).join(" ")}`,
  );
  return [...changes, ...reasons];
}

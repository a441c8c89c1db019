// Where forgotten words may stand besides their entry and the blocks compiled from it.

import path from "node:path";
import { type Change, isRealChange } from "../../base/changes.ts";
import { readNoSymlink } from "../../base/files.ts";
import { dropOperation, editArchive, listOperations, updateOperation } from "../../history/operations.ts";
import type { BlockPlace } from "../../history/retract.ts";
import { dequeue } from "../../learn/capture/queue.ts";
import { ERRORS_LOG } from "../../learn/compile/report.ts";
import { forgetFailures } from "../../learn/failures/ledger.ts";
import { removeRaw } from "../../learn/flush/entry.ts";
import { readRetryState, retryPath } from "../../model/retry.ts";
import { changeTo } from "../../project/journal.ts";
import { readLogs, treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { recordPath, statePath } from "../../project/state.ts";
import { articleOf, type Block, everyBlock } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { isDated, type Page, pageKey, type Skipped } from "../../wiki/layout.ts";
import { entryKey, parseLog } from "../../wiki/log.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import type { Link } from "../../wiki/markdown.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { type Eraser, eraseChange } from "./eraser.ts";
import { type ForgetTarget, type Queued, quotes } from "./target.ts";

/** Removes the words from all that cwm keeps for itself. */
export function changesToPurge(project: Project, target: ForgetTarget, eraser: Eraser): Change[] {
  const { id, queued } = target;
  const sessions = [...target.entries.map(({ meta }) => meta), ...queued].flatMap((each) => each?.session ?? []);
  const isTainted = (text: string): boolean => text.includes(id) || quotes(text, target);
  const stateLogs = ["flush.log", "notices.log"].map((name) => statePath(project, name));
  const retry = readRetryState(project);
  const entries = Object.entries(retry.entries).filter(([key, { cause }]) => !isTainted(`${key} ${cause}`));
  return [
    ...removeRaw(project, id),
    ...queued.map(({ key }) => dequeue(project, key)),
    ...eraseFromHistory(project, target, eraser),
    ...forgetFailures(project, target.said, target.note === undefined ? sessions : []),
    ...[path.join(project.knowledgeDir, ERRORS_LOG), ...stateLogs].map((file) => {
      const before = readNoSymlink(file);
      return { file, before, after: before?.replace(/.*\n/g, (line) => (isTainted(line) ? "" : line)) ?? null };
    }),
    changeTo(retryPath(project), JSON.stringify({ ...retry, entries: Object.fromEntries(entries) })),
  ];
}

function eraseFromHistory(project: Project, target: ForgetTarget, eraser: Eraser): Change[] {
  const hasTrace = ({ file, before, after }: Change): boolean =>
    [before, after].some((text) => eraser.erase(file, text) !== text);
  const citing = listOperations(project).filter(
    (operation) => JSON.stringify(operation).includes(target.id) || operation.changes.some(hasTrace),
  );
  const newKeys = findNewKeys(project, target, eraser);
  const edits = citing.flatMap((operation) => {
    if (operation.entry) {
      const entry = withoutForgotten(operation.entry, target);
      return entry ? updateOperation(project, operation, { entry }) : dropOperation(project, operation);
    }
    const erased = operation.changes.map((change) => eraseChange(eraser, change));
    // The user's branch, and drafts that are put aside, exist nowhere else. Any other change can be spared.
    const isOnlyCopy = operation.drafts || (operation.store === "branch" && operation.status === "applied");
    return updateOperation(project, operation, {
      changes: erased.filter((change) => isRealChange(change) && (isOnlyCopy || !stillTells(change, target))),
      marks: operation.marks.map((mark) => ({ ...mark, key: newKeys.get(mark.key) ?? mark.key })),
      reviewReason: operation.reviewReason && "A plan that quoted a forgotten note was held for your review.",
    });
  });
  return [...edits, ...editArchive(project, (entry) => withoutForgotten(entry, target))];
}

/** Whether a change holds a line that `forget` had to leave, and that a person may yet take out of the wiki. */
function stillTells({ file, before, after }: Change, target: ForgetTarget): boolean {
  const tells = (line: string): boolean =>
    line.includes(target.id) && (target.note === undefined || quotes(line, target));
  return !isDated(file) && `${before}\n${after}`.split("\n").some(tells);
}

function withoutForgotten(entry: NewEntry, { id, note }: ForgetTarget): NewEntry | undefined {
  if (entry.id !== id) return entry;
  if (note === undefined) return undefined;
  const { withdrawn = [] } = entry;
  const place = note - 1 - withdrawn.filter((number) => number < note).length;
  const notes = withdrawn.includes(note) ? entry.notes : entry.notes.toSpliced(place, 1);
  return { ...entry, title: `Entry ${id}`, notes, withdrawn: [...new Set([...withdrawn, note])] };
}

/** An entry that loses a note has a new wording, and so a new key. */
function findNewKeys(project: Project, { id, note, entries }: ForgetTarget, eraser: Eraser): Map<string, string> {
  const logs = note === undefined ? [] : readLogs(project, [...new Set(entries.map(({ file }) => file))]).pages;
  const shortened = logs
    .flatMap(({ file, text }) => parseLog(file, eraser.erase(file, text) ?? ""))
    .find((entry) => entry.id === id);
  return new Map(shortened ? entries.map((entry) => [entryKey(entry), entryKey(shortened)]) : []);
}

/** The blocks that still cite the entry in any way, or the whole of its log. */
export function findCiting(target: ForgetTarget, pages: Page[], retractions: Retractions): BlockPlace[] {
  const { id, note, entries } = target;
  const logs = new Set(entries.map(({ file }) => pageKey(path.basename(file))));
  const citesLog = ({ target: name, anchor }: Link): boolean => !anchor && logs.has(pageKey(path.posix.basename(name)));
  const ofOtherNotes = new Set(entries.flatMap(({ written = [] }) => written.map(({ print }) => print)));
  const isFromOtherNote = ({ words }: Block): boolean =>
    note !== undefined && ofOtherNotes.has(fingerprint(words)) && !retractions.get(id)?.prints?.has(fingerprint(words));
  const mayCite = ({ text }: Page): boolean => text.includes(id) || entries.some(({ date }) => text.includes(date));
  return pages.filter(mayCite).flatMap((page) => {
    const citing = everyBlock(articleOf(page)).filter(
      (block) => block.links.some((link) => link.anchor.endsWith(id) || citesLog(link)) && !isFromOtherNote(block),
    );
    const blocks = citing.flatMap((block) => [block, ...block.children.filter(({ kind }) => kind !== "row")]);
    return [...new Set(blocks)].map(({ start, words }) => ({ file: page.file, line: start + 1, text: words }));
  });
}

/** Of the files that cannot be read as pages, those that may name the entry. */
export function findUnread(project: Project, { id }: ForgetTarget, skipped: Skipped[]): Skipped[] {
  return skipped.filter(({ file, tooLarge }) => {
    try {
      return tooLarge || project.files.read(treePath(project, file))?.includes(id);
    } catch {
      return true;
    }
  });
}

/** Other excerpts that say the same. They hold other things too, so they are only named. */
export function findInQueue(project: Project, target: ForgetTarget, queue: Queued[]): Skipped[] {
  return queue.flatMap(({ key, id, messages }) => {
    if (id === target.id || !messages.some(({ text }) => quotes(text, target))) return [];
    const reason = `a queued excerpt has some of the same words. To drop it whole, run cwm forget ${id}`;
    return { file: recordPath(project, "queue", key), reason };
  });
}

// Where forgotten words may stand besides their entry and the blocks compiled from it.

import path from "node:path";
import type { Change } from "../../base/changes.ts";
import { readNoSymlink } from "../../base/files.ts";
import { listShelved } from "../../history/draft-shelf.ts";
import { dropCopy } from "../../history/entry-copies.ts";
import { NEWS } from "../../history/news.ts";
import { listPlans } from "../../history/plans.ts";
import { listSnapshots } from "../../history/snapshots.ts";
import { dequeue, listQueue, readExcerpt } from "../../learn/capture/queue.ts";
import { ERRORS_LOG } from "../../learn/compile/refusals.ts";
import type { Place } from "../../learn/compile/retracted.ts";
import { entryIdOf } from "../../learn/flush/flush.ts";
import { removeRaw } from "../../learn/flush/raw.ts";
import { readRetryState, retryPath } from "../../model/retry.ts";
import { changeTo } from "../../project/journal.ts";
import { treePath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { recordPath, statePath } from "../../project/state.ts";
import { articleOf, type Block, everyBlock } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import { type Page, pageKey, type Skipped } from "../../wiki/layout.ts";
import type { Link } from "../../wiki/markdown.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import type { Target } from "./target.ts";

/** A line that shares this many words in a row with a note quotes it. */
const QUOTE_WORDS = 4;

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

export function quotes(text: string, { said }: Target): boolean {
  const haystack = ` ${wordsOf(text).join(" ")} `;
  return said.map(wordsOf).some((words) => {
    const length = Math.min(QUOTE_WORDS, words.length);
    const starts = words.slice(length - 1).map((_, start) => start);
    return length > 0 && starts.some((start) => haystack.includes(` ${words.slice(start, start + length).join(" ")} `));
  });
}

function queuedAs(project: Project, id: string): string[] {
  return listQueue(project).filter((key) => {
    const excerpt = readExcerpt(project, key);
    return excerpt && (excerpt.entry?.id ?? entryIdOf(excerpt)) === id;
  });
}

/** True for an excerpt that has no entry yet. */
export function isOnlyInState(project: Project, id: string): boolean {
  return queuedAs(project, id).length + removeRaw(project, id).length > 0;
}

/** Removes the words from all that cwm keeps for itself. */
export function changesToPurge(project: Project, target: Target, articlesChange: boolean): Change[] {
  const { id } = target;
  const isTainted = (text: string): boolean => text.includes(id) || quotes(text, target);
  // Snapshots hold the text, and an undo after this would revert something other than the last change.
  const snapshots = listSnapshots(project);
  const dropSnapshots = articlesChange || snapshots.some((snapshot) => JSON.stringify(snapshot).includes(id));
  const lineFiles = [
    path.join(project.knowledgeDir, ERRORS_LOG),
    statePath(project, "flush.log"),
    statePath(project, "notices.log"),
    statePath(project, NEWS),
  ];
  const retry = readRetryState(project);
  const entries = Object.entries(retry.entries).filter(([key, { cause }]) => !isTainted(`${key} ${cause}`));
  return [
    ...removeRaw(project, id),
    ...queuedAs(project, id).map((key) => dequeue(project, key)),
    ...dropCopy(project, id),
    ...[...listPlans(project), ...listShelved(project)].flatMap((stored) =>
      JSON.stringify(stored).includes(id) ? changeTo(stored.file, null) : [],
    ),
    ...(dropSnapshots ? snapshots.map(({ file }) => changeTo(file, null)) : []),
    ...lineFiles.map((file) => {
      const before = readNoSymlink(file);
      return { file, before, after: before?.replace(/.*\n/g, (line) => (isTainted(line) ? "" : line)) ?? null };
    }),
    changeTo(retryPath(project), JSON.stringify({ ...retry, entries: Object.fromEntries(entries) })),
  ];
}

/** The blocks that still cite the entry in any way, or the whole of its log. */
export function findCiting(target: Target, pages: Page[], retractions: Retractions): Place[] {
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
export function findUnread(project: Project, { id }: Target, skipped: Skipped[]): Skipped[] {
  return skipped.filter(({ file, tooLarge }) => {
    try {
      return tooLarge || project.files.read(treePath(project, file))?.includes(id);
    } catch {
      return true;
    }
  });
}

/** Other excerpts that say the same. They hold other things too, so they are only named. */
export function findInQueue(project: Project, target: Target): Skipped[] {
  const own = queuedAs(project, target.id);
  return listQueue(project).flatMap((key) => {
    const excerpt = own.includes(key) ? undefined : readExcerpt(project, key);
    if (!excerpt?.messages.some(({ text }) => quotes(text, target))) return [];
    const reason = `a queued excerpt has some of the same words. To drop it whole, run cwm forget ${entryIdOf(excerpt)}`;
    return { file: recordPath(project, "queue", key), reason };
  });
}

// What is to be forgotten, and which blocks came from it.

import { UserError } from "../../base/errors.ts";
import { listWrittenEntries } from "../../history/operations.ts";
import { type Excerpt, entryIdOf, listQueue, readExcerpt } from "../../learn/capture/queue.ts";
import { removeRaw } from "../../learn/flush/entry.ts";
import { readProvenance, readRetractions } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { repeatsWords } from "../../text/quotes.ts";
import { articleOf } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import type { Page } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Written } from "../../wiki/log-comments.ts";
import { isCompiled, printOfHead } from "../../wiki/provenance.ts";
import type { Retractions } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";

/** `note` is set where only that one goes. `entries` are its copies in the logs, and `queued` those in the queue. */
export type ForgetTarget = { id: string; note?: number; entries: Entry[]; queued: Queued[]; said: string[] };
export type Queued = Excerpt & { key: string; id: string };

export type Forgetting = {
  target: ForgetTarget;
  /** With the target's own. */
  retractions: Retractions;
  /** Of the blocks that came from what is forgotten. */
  prints: Set<string>;
  wasCompiled: boolean;
  /** As for `forgetEntry`. */
  unmarked?: Written[];
};

/** A line that shares this many words in a row with a note quotes it. */
const QUOTE_WORDS = 4;

export function quotes(text: string, { said }: ForgetTarget): boolean {
  return said.some((note) => repeatsWords(text, note, QUOTE_WORDS));
}

/** Each excerpt, with the id of the entry that it is to become. */
export function readQueue(project: Project): Queued[] {
  return listQueue(project).flatMap((key) => {
    const excerpt = readExcerpt(project, key);
    return excerpt ? { ...excerpt, key, id: excerpt.entry?.id ?? entryIdOf(excerpt) } : [];
  });
}

export function findTarget(project: Project, given: string, all: Entry[], queue: Queued[]): ForgetTarget {
  const [, id = "", number] = /(?:^|#)([0-9a-f]{8})(?:#(\d+))?$/.exec(given.trim().toLowerCase()) ?? [];
  const entries = all.filter((entry) => entry.id === id);
  const copies = listWrittenEntries(project).filter((entry) => entry.id === id);
  const queued = queue.filter((excerpt) => excerpt.id === id);
  // An excerpt that has no entry yet is in the queue, or in a raw log.
  if (entries.length + copies.length + queued.length === 0 && removeRaw(project, id).length === 0) {
    throw new UserError(
      `No entry has the id "${given}". cwm log shows the ids. One is also the 8 characters after # in a source link.`,
    );
  }
  const notes = entries.flatMap((entry) => entry.notes);
  if (number === undefined) {
    return { id, entries, queued, said: [...notes, ...copies.flatMap((copy) => copy.notes)].map(({ text }) => text) };
  }
  const note = notes.find((each) => each.number === Number(number));
  if (!note) throw new UserError(`Entry ${id} has no note ${number}. cwm log shows each note with its number.`);
  const isLast = notes.every((each) => each.number === note.number);
  return { id, note: isLast ? undefined : note.number, entries, queued, said: [note.text] };
}

/** `drafted` is what waits of the entry in drafts. */
export function findForgetting(project: Project, target: ForgetTarget, pages: Page[], drafted: Written[]): Forgetting {
  const { id, note, entries } = target;
  const { written, unmarked } = findWritten(project, target, pages, drafted);
  const retractions = readRetractions(project, pages);
  const known = retractions.get(id)?.prints;
  const gone = written.filter(({ notes }) => note === undefined || notes.every((number) => number === note));
  const prints = new Set([...(known ?? []), ...gone.map(({ print }) => print)]);
  const wasCompiled = written.length > 0 || entries.some(({ result }) => result === "used");
  // An entry that nobody has compiled here may have been compiled by a teammate, whose mark will tell its blocks.
  retractions.set(id, { whole: note === undefined, said: "", prints: wasCompiled ? prints : known });
  return { target, retractions, prints, wasCompiled, unmarked: wasCompiled ? unmarked : undefined };
}

/**
 * What compile wrote from the entry. `unmarked` is the part that its marks do not record: that in drafts, or for an
 * entry compiled by an earlier release, the blocks that its notes bear out.
 */
function findWritten(project: Project, target: ForgetTarget, pages: Page[], drafted: Written[]) {
  const marked = target.entries.find(({ written }) => written)?.written;
  if (marked || drafted.length > 0) {
    return { written: [...(marked ?? []), ...drafted], unmarked: drafted.length > 0 ? drafted : undefined };
  }
  const citing = pages.filter(({ text }) => findSources(text).some(({ id }) => id === target.id));
  const provenance = readProvenance(project, citing).set(target.id, { said: target.said.join(" ") });
  const prints = citing.flatMap((page) => {
    const own = articleOf(page).blocks.filter(
      (block) => block.sources.some(({ id }) => id === target.id) && isCompiled(block, (id) => provenance.get(id)),
    );
    const texts = [...own.map(({ words }) => words), ...own.flatMap(({ section }) => section)];
    return own.length > 0 ? [printOfHead(page.text), ...texts.map(fingerprint)] : [];
  });
  const written = prints.map((print) => ({ print, notes: target.note === undefined ? [] : [target.note] }));
  return { written, unmarked: written };
}

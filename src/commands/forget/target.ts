// What is to be forgotten, and which blocks came from it.

import { UserError } from "../../base/errors.ts";
import { listWrittenEntries } from "../../history/operations.ts";
import { entryIdOf, listQueue, readExcerpt } from "../../learn/capture/queue.ts";
import { removeRaw } from "../../learn/flush/raw.ts";
import { readProvenance } from "../../project/articles.ts";
import type { Project } from "../../project/project.ts";
import { repeatsWords } from "../../text/quotes.ts";
import { articleOf } from "../../wiki/article.ts";
import { fingerprint } from "../../wiki/fingerprint.ts";
import type { Page } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import type { Written } from "../../wiki/log-comments.ts";
import { isCompiled, printOfHead } from "../../wiki/provenance.ts";
import { findSources } from "../../wiki/sources.ts";

/** `note` is set where only that one goes. `entries` are the copies in the logs. */
export type Target = { id: string; note?: number; entries: Entry[]; said: string[] };

/** A line that shares this many words in a row with a note quotes it. */
const QUOTE_WORDS = 4;

export function quotes(text: string, { said }: Target): boolean {
  return said.some((note) => repeatsWords(text, note, QUOTE_WORDS));
}

export function queuedAs(project: Project, id: string): string[] {
  return listQueue(project).filter((key) => {
    const excerpt = readExcerpt(project, key);
    return excerpt && (excerpt.entry?.id ?? entryIdOf(excerpt)) === id;
  });
}

export function findTarget(project: Project, given: string, all: Entry[]): Target {
  const [, id = "", number] = /(?:^|#)([0-9a-f]{8})(?:#(\d+))?$/.exec(given.trim().toLowerCase()) ?? [];
  const entries = all.filter((entry) => entry.id === id);
  const copies = listWrittenEntries(project).filter((entry) => entry.id === id);
  // An excerpt that has no entry yet is in the queue, or in a raw log.
  if (entries.length + copies.length === 0 && queuedAs(project, id).length + removeRaw(project, id).length === 0) {
    throw new UserError(
      `No entry has the id "${given}". cwm log shows the ids. One is also the 8 characters after # in a source link.`,
    );
  }
  const notes = entries.flatMap((entry) => entry.notes);
  if (number === undefined) {
    return { id, entries, said: [...notes, ...copies.flatMap((copy) => copy.notes)].map(({ text }) => text) };
  }
  const note = notes.find((each) => each.number === Number(number));
  if (!note) throw new UserError(`Entry ${id} has no note ${number}. cwm log shows each note with its number.`);
  const isLast = notes.every((each) => each.number === note.number);
  return { id, note: isLast ? undefined : note.number, entries, said: [note.text] };
}

/**
 * What compile wrote from the entry. `unmarked` is the part that its marks do not record: that in drafts, or for an
 * entry compiled by an earlier release, the blocks that its notes bear out.
 */
export function findWritten(
  project: Project,
  target: Target,
  pages: Page[],
  drafted: Written[],
): { written: Written[]; unmarked?: Written[] } {
  const marked = target.entries.find(({ written }) => written)?.written;
  if (marked || drafted.length > 0) {
    return { written: [...(marked ?? []), ...drafted], unmarked: drafted.length > 0 ? drafted : undefined };
  }
  const citing = pages.filter(({ text }) => findSources(text).some(({ id }) => id === target.id));
  const provenance = readProvenance(project, citing).set(target.id, { said: target.said.join(" ") });
  const prints = citing.flatMap((page) => {
    const article = articleOf(page);
    const own = article.blocks.filter(
      (block) => block.sources.some(({ id }) => id === target.id) && isCompiled(block, (id) => provenance.get(id)),
    );
    const headings = own.flatMap(({ section }) => section);
    return own.length > 0
      ? [printOfHead(page.text), ...[...own.map(({ words }) => words), ...headings].map(fingerprint)]
      : [];
  });
  const written = prints.map((print) => ({ print, notes: target.note === undefined ? [] : [target.note] }));
  return { written, unmarked: written };
}

// Retracts an entry, or one note of it, for good: in the logs, the articles, the drafts and the state.

import fs from "node:fs";
import type { Change } from "../../base/changes.ts";
import { UserError } from "../../base/errors.ts";
import { removeFile } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import { isOnDefault } from "../../learn/branches.ts";
import type { Place } from "../../learn/compile/retracted.ts";
import { planRemoval, removeRetracted } from "../../learn/compile/retracted.ts";
import { changesToRedraft, readDrafts } from "../../project/drafts.ts";
import { entriesIn, readEntries } from "../../project/logs.ts";
import { listArticles, listLogs, readArticles, readIndex, readLogs, readPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { onDisk } from "../../project/project.ts";
import { clearCaches } from "../../project/state/cache.ts";
import { listCopies } from "../../project/state/entry-copies.ts";
import { transact } from "../../project/state/journal.ts";
import { viewPath } from "../../project/state/store.ts";
import { saveVerdicts } from "../../project/state/verdicts.ts";
import { overlayFolder } from "../../project/team/overlay.ts";
import { readProvenance, readRetractions } from "../../project/wiki.ts";
import { articleOf } from "../../wiki/article.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import { forgetEntry, withdrawNotes } from "../../wiki/log-edit.ts";
import type { Written } from "../../wiki/provenance.ts";
import { isCompiled, printOfHead } from "../../wiki/provenance.ts";
import { retractFrom } from "../../wiki/retraction.ts";
import { findSources } from "../../wiki/sources.ts";
import { fingerprint } from "../../wiki/wording.ts";
import { changesToPurge, findCiting, findInQueue, findUnread, isOnlyInState } from "./traces.ts";

/** `removedLines` and `keptLines` are blocks of articles and drafts. `unreached` is where the words may still stand. */
export type Forgotten = {
  name: string;
  changes: Change[];
  articles: Change[];
  removedLines: Place[];
  keptLines: Place[];
  unreached: Skipped[];
};
/** `note` is set where only that one goes. `entries` are the copies in the logs. */
export type Target = { id: string; note?: number; entries: Entry[]; said: string[] };

/** Forget reads pages that every other command skips, since the words must go from those too. */
const MAX_BYTES = 50_000_000;

/** `project` is as `forWriting` gives it. */
export function forget(project: Project, given: string): Forgotten {
  const holds = (place: Project): Entry[] =>
    readEntries(place).entries.filter(({ id }) => given.toLowerCase().includes(id));
  // In team mode an entry may be in the work tree too, or there alone, as after `cwm share --here`.
  const checkout = onDisk(project);
  const inCheckout = project.writer ? holds(checkout).filter((entry) => !isOnDefault(checkout, entry)) : [];
  const holder = inCheckout.length > 0 && holds(project).length === 0 ? checkout : project;
  const forgotten = transact(holder, () => planForget(holder, given));
  if (inCheckout.length > 0) removeRetracted(checkout, readRetractions(checkout, readArticles(checkout).pages));
  removeFile(viewPath(project));
  clearCaches(project);
  fs.rmSync(overlayFolder(project.root), { recursive: true, force: true });
  return forgotten;
}

function planForget(project: Project, given: string): Forgotten {
  const logs = readLogs(project, listLogs(project, "archived"), MAX_BYTES);
  const target = findTarget(project, given, entriesIn(project, logs.pages));
  const { id, note } = target;
  const wiki = readPages(project, project.knowledgeDir, listArticles(project), MAX_BYTES);
  const drafts = readDrafts(project);
  const draftPages = (drafts?.drafts ?? []).map(({ draftFile, after }) => ({
    path: "",
    file: draftFile,
    text: toLf(after),
    exact: after,
  }));
  const pages = [...wiki.pages, ...draftPages];

  const drafted = [...(drafts?.marks ?? [])].flatMap(([key, { written = [] }]) => (key.startsWith(id) ? written : []));
  const { written, unmarked } = findWritten(project, target, pages, drafted);
  const retractions = readRetractions(project, pages);
  const gone = written.filter(({ notes }) => note === undefined || notes.every((number) => number === note));
  const prints = new Set([...(retractions.get(id)?.prints ?? []), ...gone.map(({ print }) => print)]);
  const wasCompiled = written.length > 0 || target.entries.some(({ result }) => result === "used");
  // An entry that nobody has compiled here may have been compiled by a teammate, whose mark will tell its blocks.
  retractions.set(id, {
    whole: note === undefined,
    said: "",
    prints: wasCompiled ? prints : retractions.get(id)?.prints,
  });

  const inWiki = planRemoval(wiki.pages, retractions);
  const inDrafts = planRemoval(draftPages, retractions);
  const name = note === undefined ? id : `${id}#${note}`;
  const inLogs = logs.pages.filter(({ file }) => target.entries.some((entry) => entry.file === file));
  const index = readIndex(project);
  return {
    name,
    articles: inWiki.changes,
    removedLines: [...inWiki.removed, ...inDrafts.removed],
    keptLines: findCiting(
      target,
      [...pagesAfter(pages, [...inWiki.changes, ...inDrafts.changes]), ...(index && "text" in index ? [index] : [])],
      retractions,
    ),
    unreached: [
      ...inLogs.filter(({ exact }) => exact === undefined).map(({ file }) => ({ file, reason: "it is not UTF-8" })),
      ...findUnread(project, target, [...wiki.skipped, ...logs.skipped]),
      ...findInQueue(project, target),
    ],
    changes: [
      ...saveVerdicts(project, [name], wasCompiled ? { [id]: [...prints] } : {}),
      ...inLogs.flatMap((log) => blankInLog(log, target, wasCompiled ? unmarked : undefined)),
      ...inWiki.changes,
      ...changesToRedraft(project, ({ file, before, after }) => ({
        file,
        before: retractFrom(before, retractions),
        after: retractFrom(after, retractions),
      })),
      ...changesToPurge(project, target, inWiki.changes.length > 0),
    ],
  };
}

function findTarget(project: Project, given: string, all: Entry[]): Target {
  const [, id = "", number] = /(?:^|#)([0-9a-f]{8})(?:#(\d+))?$/.exec(given.trim().toLowerCase()) ?? [];
  const entries = all.filter((entry) => entry.id === id);
  const copies = listCopies(project).filter((entry) => entry.id === id);
  if (entries.length + copies.length === 0 && !isOnlyInState(project, id)) {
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
function findWritten(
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

function blankInLog({ file, exact }: Page, { id, note }: Target, written: Written[] | undefined): Change[] {
  if (exact === undefined) return [];
  const after =
    note === undefined ? forgetEntry(file, exact, id, written) : withdrawNotes(file, exact, id, [note], written);
  return [{ file, before: exact, after }];
}

function pagesAfter(pages: Page[], changes: Change[]): Page[] {
  return pages.map((page) => {
    const change = changes.find(({ file }) => file === page.file);
    return change ? { ...page, text: toLf(change.after ?? "") } : page;
  });
}

// Retracts an entry, or one note of it, for good: in the logs, the articles, the drafts and the state.

import fs from "node:fs";
import type { Change } from "../../base/changes.ts";
import { removeFile } from "../../base/files.ts";
import { toLf } from "../../base/text.ts";
import { changesToRedraft, readDrafts } from "../../history/drafts.ts";
import { withWorkTreeStore } from "../../history/work-tree-store.ts";
import { isOnDefault } from "../../learn/compile/branch-labels.ts";
import { type Place, planRemoval, removeRetracted } from "../../learn/compile/retracted.ts";
import { readRetractions } from "../../project/articles.ts";
import { transact } from "../../project/journal.ts";
import { entriesIn, readEntries } from "../../project/logs.ts";
import { listArticles, listLogs, readArticles, readIndex, readLogs, readPages } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { clearCaches, viewPath } from "../../project/state.ts";
import { saveVerdicts } from "../../project/verdicts.ts";
import { overlayFolder } from "../../team/overlay.ts";
import type { Page, Skipped } from "../../wiki/layout.ts";
import type { Entry } from "../../wiki/log.ts";
import { forgetEntry, withdrawNotes } from "../../wiki/log-edit.ts";
import type { Written } from "../../wiki/provenance.ts";
import { retractFrom } from "../../wiki/retraction.ts";
import { planInWiki } from "./put-back.ts";
import { findTarget, findWritten, type Target } from "./target.ts";
import { changesToPurge, findCiting, findInQueue, findUnread } from "./traces.ts";

/** `removedLines` and `keptLines` are blocks of articles and drafts. `unreached` is where the words may still stand. */
export type Forgotten = {
  name: string;
  changes: Change[];
  articles: Change[];
  removedLines: Place[];
  keptLines: Place[];
  /** Lines that the removed ones had replaced. */
  putBack: Place[];
  unreached: Skipped[];
};

/** Forget reads pages that every other command skips, since the words must go from those too. */
const MAX_BYTES = 50_000_000;

export function forget(project: Project, given: string): Forgotten {
  const holds = (place: Project): Entry[] =>
    readEntries(place).entries.filter(({ id }) => given.toLowerCase().includes(id));
  // In team mode an entry may be in the work tree too, or there alone, as after `cwm share --here`.
  const checkout = withWorkTreeStore(project);
  const inCheckout =
    project.store.name === "branch" ? holds(checkout).filter((entry) => !isOnDefault(checkout, entry)) : [];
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

  const inWiki = planInWiki(project, target, wiki.pages, retractions);
  const inDrafts = planRemoval(draftPages, retractions);
  const name = note === undefined ? id : `${id}#${note}`;
  const inLogs = logs.pages.filter(({ file }) => target.entries.some((entry) => entry.file === file));
  const index = readIndex(project);
  return {
    name,
    articles: inWiki.changes,
    putBack: inWiki.putBack,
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

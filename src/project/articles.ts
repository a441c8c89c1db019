// The wiki as every reader must see it: without what was forgotten or rejected, and with what is corrected marked.

import { readIfThere } from "../base/files.ts";
import { type Corrections, withCorrections } from "../wiki/corrections.ts";
import { dateOfLog, type Page } from "../wiki/layout.ts";
import { type Entry, entryKey, isImported, isRetracted, uncompiled } from "../wiki/log.ts";
import type { Note } from "../wiki/notes.ts";
import { type Provenance, provenanceOf } from "../wiki/provenance.ts";
import { hideRetracted, type Retractions, retractionsOf } from "../wiki/retraction.ts";
import { findSources, type Source } from "../wiki/sources.ts";
import {
  entriesIn,
  type Logs,
  logsOfDays,
  readOpenDays,
  readUnmergedBranches,
  readVerdicts,
  replacingKey,
  type Verdicts,
} from "./logs.ts";
import { listLogs, manifestPath, type ReadPages, readLogs, readWikiPages } from "./pages.ts";

const RETRACTING_MARK = /<!-- cwm:(?:forgotten|withdrawn)|result=rejected/;

/** The articles, then the index. */
export function readWiki(project: Logs): ReadPages {
  const { pages, skipped } = readWikiPages(project);
  return { pages: withoutRetracted(project, pages), skipped };
}

/** Retracted lines are blank, and a page with nothing else is left out. Corrected lines have a label. */
export function withoutRetracted(project: Logs, pages: Page[]): Page[] {
  const retractions = readRetractions(project, pages);
  const corrections = readCorrections(project, pages);
  const visible = pages.flatMap((page) => hideRetracted(page, retractions) ?? []);
  return visible.map((page) => withCorrections(page, corrections));
}

/** The notes that correct a line and wait for compile. What was imported says nothing until it is reviewed. */
export function readCorrections(project: Logs, pages: Pick<Page, "text">[]): Corrections {
  const unsettled = [...uncompiled(readOpenDays(project).entries), ...readPartlyAccepted(project)];
  const waiting = unsettled.filter((entry) => !isImported(entry));
  const unmergedOf = readUnmergedBranches(project);
  const notes = waiting.flatMap((entry) =>
    entry.notes
      .filter((note) => note.corrects || note.correctsLines)
      .map((note) => ({ ...note, entry, branch: unmergedOf(entry, note) })),
  );
  return { notes, cited: readCorrected(project, pages, notes) };
}

/** An entry is marked as used once one of its notes is accepted, though others still wait in the drafts. */
function readPartlyAccepted(project: Logs): Entry[] {
  const manifest = readIfThere(manifestPath(project));
  const logs = manifest ? readLogs(project, listLogs(project)).pages : [];
  const correcting = logs.filter(({ text }) => text.includes("corrects "));
  return entriesIn(project, correcting).filter(
    (entry) => entry.result === "used" && manifest.includes(entryKey(entry)),
  );
}

/** By id, the entries that the notes correct and the texts cite. */
export function readCorrected(project: Logs, pages: Pick<Page, "text">[], notes: Note[]): Map<string, Entry> {
  const ids = new Set(notes.flatMap(({ corrects = [] }) => corrects.map(({ id }) => id)));
  if (ids.size === 0) return new Map();
  const sources = sourcesIn(pages).filter(({ id }) => ids.has(id));
  return new Map(entriesIn(project, readCitedLogs(project, sources)).map((entry) => [entry.id, entry]));
}

/** All that is retracted among the entries which the texts cite. It reads only the logs of the days that they cite. */
export function readRetractions(project: Logs, pages: Pick<Page, "text">[]): Retractions {
  const sources = sourcesIn(pages);
  if (sources.length === 0) return new Map();
  const verdicts = readVerdicts(project);
  const judgedHere = idsIn(verdicts);
  const retractions = retractionsOf(entriesOfMarkedDays(project, readCitedLogs(project, sources)));
  // The log itself may have gone with a checkout.
  for (const id of judgedHere) {
    const [logged, prints] = [retractions.get(id), verdicts.prints[id]];
    if (!logged && !prints && !verdicts.names.has(id)) continue;
    const all = (logged?.prints || prints) && new Set([...(logged?.prints ?? []), ...(prints ?? [])]);
    const replacing = new Set(verdicts.prints[replacingKey(id)]);
    const whole = logged?.whole ?? verdicts.names.has(id);
    retractions.set(id, { said: logged?.said ?? "", prints: all, whole, replacing });
  }
  return retractions;
}

/** The entries in the given logs whose words no reader may show: rejected ones, and those with forgotten words. */
export function readRetractedEntries(project: Logs, logs: Page[]): Entry[] {
  return entriesOfMarkedDays(project, logs).filter((entry) => isRetracted(entry) || entry.remnant);
}

const idsIn = ({ names }: Verdicts): string[] => [...new Set([...names].map((name) => name.replace(/[-#].*/, "")))];

/** Most days have no retraction, and are not parsed. */
function entriesOfMarkedDays(project: Logs, logs: Page[]): Entry[] {
  const judgedHere = new Set(idsIn(readVerdicts(project)));
  const holdsJudged = (text: string): boolean => {
    const ids = [...text.matchAll(/<a id="(\w+)"/g)].map(([, id = ""]) => id);
    // A section with no anchor has an id too, which only parsing gives.
    return ids.some((id) => judgedHere.has(id)) || !text.includes("<!-- cwm ");
  };
  const marked = logs.filter(({ text }) => RETRACTING_MARK.test(text) || (judgedHere.size > 0 && holdsJudged(text)));
  const days = new Set(marked.map(({ file }) => dateOfLog(file)));
  const ofThoseDays = logs.filter(({ file }) => days.has(dateOfLog(file)));
  return entriesIn(project, ofThoseDays);
}

/** What is known of each entry that the texts cite, by id. */
export function readProvenance(project: Logs, pages: Pick<Page, "text">[]): Map<string, Provenance> {
  const entries = entriesIn(project, readCitedLogs(project, sourcesIn(pages)));
  return new Map(entries.map((entry) => [entry.id, provenanceOf(entry)]));
}

const sourcesIn = (pages: Pick<Page, "text">[]): Source[] => pages.flatMap(({ text }) => findSources(text));

function readCitedLogs(project: Logs, sources: Source[]): Page[] {
  return readLogs(project, logsOfDays(listLogs(project, "archived"), sources)).pages;
}

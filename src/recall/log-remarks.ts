// What became of a log's notes after they were written, for search to say beside them.

import { entriesIn } from "../project/logs.ts";
import type { Project } from "../project/project.ts";
import { readUnmergedBranches } from "../project/state/merged-entries.ts";
import { articleOf, everyBlock } from "../wiki/article.ts";
import type { Page } from "../wiki/layout.ts";
import { type Entry, isRetracted, type LoggedNote } from "../wiki/log.ts";
import { NOTE_START, parseNotes } from "../wiki/notes.ts";
import { fingerprint } from "../wiki/wording.ts";

/** `corrected` is the date of the later note. `unmerged` is the branch on which the note was learnt. */
export type LogRemarks = { corrected?: string; unmerged?: string };

/** Gives the remarks on a line of one of the logs. Lines count from 1. */
export function createLogRemarks(
  project: Project,
  logs: Page[],
  articles: Page[],
): (log: Page, line: number) => LogRemarks {
  const correcting = logs.filter(({ text }) => /corrects [0-9a-f]{8}/.test(text));
  const corrections = entriesIn(project, correcting).flatMap((entry) =>
    isRetracted(entry)
      ? []
      : entry.notes.flatMap(({ corrects = [] }) => corrects.map((ref) => ({ ...ref, date: entry.date }))),
  );
  const branchOf = readUnmergedBranches(project);
  return (log, line) => {
    const entry = entriesIn(project, [log]).find(({ start, end }) => start < line && line <= end);
    const note = entry && noteAt(log, entry, line);
    if (!entry || !note) return {};
    const named = corrections.find(({ id, number = note.number }) => id === entry.id && number === note.number);
    return {
      corrected: named?.date ?? findRewrite(entry, note, articles),
      unmerged: note.kind === "rule" ? undefined : branchOf(entry),
    };
  };
}

function noteAt(log: Page, entry: Entry, line: number): LoggedNote | undefined {
  const opening = log.text
    .split("\n")
    .slice(entry.start, line)
    .findLast((text) => NOTE_START.test(text));
  const [start] = parseNotes(opening ?? "");
  return start && entry.notes.find(({ text }) => text.startsWith(start.text));
}

/** Compile corrects a line by rewriting it and adding the later entry to its sources. This gives that entry's date. */
function findRewrite(entry: Entry, note: LoggedNote, articles: Page[]): string | undefined {
  const prints = entry.written?.filter(({ notes }) => notes.includes(note.number)).map(({ print }) => print) ?? [];
  const citing = articles
    .filter(({ text }) => prints.length > 0 && text.includes(entry.id))
    .flatMap((page) => everyBlock(articleOf(page)))
    .filter(({ sources }) => sources.some(({ id }) => id === entry.id));
  if (citing.some(({ words }) => prints.includes(fingerprint(words)))) return undefined;
  const later = citing.flatMap(({ sources }) => sources.slice(sources.findIndex(({ id }) => id === entry.id) + 1));
  return later.find(({ date }) => date >= entry.date)?.date;
}

// What the logs hold that no article does yet, as sessions are given it.

import { readIfThere, relativePath } from "../../base/files.ts";
import { groupBy } from "../../base/lists.ts";
import { clip, oneLine } from "../../base/text.ts";
import { readOpenDays, readUnmergedBranches } from "../../project/logs.ts";
import { manifestPath } from "../../project/pages.ts";
import type { Project } from "../../project/project.ts";
import { asCorrected, type Corrections } from "../../wiki/corrections.ts";
import { guardsOf, splitGuards } from "../../wiki/guards.ts";
import type { Page } from "../../wiki/layout.ts";
import { type Entry, isImported, type LoggedNote, openTodos, uncompiled } from "../../wiki/log.ts";
import { renderLabels, stripLabels } from "../../wiki/sources.ts";
import { compact } from "../shown.ts";

export type Recent = {
  /** The lines of the start text, newest first. Open todos stand apart, and rules are given with the others. */
  notes: string[];
  todos: string[];
  /** The newest entries that wait for compile, without their words. */
  waiting: Entry[];
};

/** `branch` is the one on which it was learnt, while that is not merged. `correction` is a label, or empty. */
type Shown = LoggedNote & { entry: Entry; branch?: string; correction: string };

const MAX_NOTES = 60;
const MAX_NOTE_CHARS = 500;
const MAX_WAITING = 100;

/** `pages` has each log's notes in the form of an article, so that they are found as an article's lines are. */
export function readRecent(project: Project, corrections: Corrections): { recent: Recent; pages: Page[] } {
  // Of another repository, only what its team has reviewed is given.
  const entries = project.readBy ? [] : readOpenDays(project).entries;
  const branchOf = readUnmergedBranches(project);
  // A section with no head was written by a person or another tool, and may be anything.
  const ours = [...new Map(entries.filter(({ meta }) => meta).map((entry) => [entry.id, entry])).values()];
  // Where compile makes drafts, a note reaches no session before it is reviewed.
  const isDraft = (entry: Entry): boolean => (project.config.compilePending || isImported(entry)) && !isOwnGuard(entry);
  const shown = ours.filter((entry) => entry.result || !isDraft(entry));
  const drafted = readIfThere(manifestPath(project));
  const waitsForReview = (entry: Entry, { wouldStop }: LoggedNote): boolean =>
    wouldStop !== undefined || (drafted.includes(entry.id) && !isOwnGuard(entry));
  const show = (entry: Entry, note: LoggedNote): Shown => ({
    ...note,
    text: waitsForReview(entry, note) ? splitGuards(note.text).rest : note.text,
    entry,
    branch: branchOf(entry, note),
    correction: asCorrected("", { ...note, id: entry.id }, corrections),
  });
  const newestFirst = (some: Entry[], notesOf: (entry: Entry) => LoggedNote[]): Shown[] =>
    some.toReversed().flatMap((entry) => notesOf(entry).map((note) => show(entry, note)));
  const notes = newestFirst(uncompiled(shown), (entry) => entry.notes.filter(({ kind }) => kind !== "todo"));
  const waiting = uncompiled(entries).slice(-MAX_WAITING);
  return {
    recent: {
      notes: linesOf(notes.filter(({ kind }) => kind !== "rule")),
      todos: linesOf(newestFirst(shown, openTodos)),
      waiting: waiting.map((entry) => ({ ...entry, title: "", notes: [], written: undefined })),
    },
    pages: [...groupBy(notes, ({ entry }) => entry.file)].map(([file, own]) => pageOf(project, file, own)),
  };
}

/** A guard that a person gave to `cwm note` needs nobody's review. */
function isOwnGuard({ meta, notes }: Entry): boolean {
  return meta?.session === "note" && notes.some(({ byUser, text }) => byUser && guardsOf(text).length > 0);
}

function linesOf(notes: Shown[]): string[] {
  return notes.slice(0, MAX_NOTES).map(({ entry, kind, status, branch, number, text, correction }) => {
    const labels = [kind, status !== "confirmed" && status, branch && `unmerged: ${branch}`].filter(Boolean);
    const name = kind === "todo" ? `${entry.id}#${number}: ` : "";
    const words = clip(oneLine(text.slice(0, 2 * MAX_NOTE_CHARS)), MAX_NOTE_CHARS);
    return compact(`- ${entry.date} (${labels.join(", ")}) ${name}${words}${correction}`);
  });
}

/** Each note stands on the line that it has in the log. */
function pageOf({ knowledgeDir }: Project, file: string, notes: Shown[]): Page {
  const lines: string[] = [];
  for (const { entry, number, kind, status, branch, text, correction } of notes) {
    const labels = {
      ...(kind === "rule" && { rule: "" }),
      ...(status !== "confirmed" && { [status]: "" }),
      ...(branch && { unmerged: branch }),
    };
    let line = entry.noteLines[number] ?? entry.start;
    while (lines[line]) line++;
    // Only a note's kind makes it a rule, and never its words.
    lines[line] = `- ${stripLabels(oneLine(text), ["rule"])} ${renderLabels(labels)}${correction}`;
  }
  return { path: relativePath(knowledgeDir, file), file, text: lines.join("\n") };
}

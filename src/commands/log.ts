// `cwm log`: what was learnt, note by note, with where each went. `cwm done` closes a todo that it lists.

import type { Change } from "../base/changes.ts";
import { UserError } from "../base/errors.ts";
import { groupBy } from "../base/lists.ts";
import { clip, count, oneLine } from "../base/text.ts";
import { localDate } from "../base/time.ts";
import { readDrafts } from "../history/drafts.ts";
import { idOfKey } from "../history/operations.ts";
import { perform } from "../history/perform.ts";
import { readWiki } from "../project/articles.ts";
import { transact } from "../project/journal.ts";
import { readEntries, readOpenDays } from "../project/logs.ts";
import { editFile, listLogs } from "../project/pages.ts";
import type { Project } from "../project/project.ts";
import { articleOf } from "../wiki/article.ts";
import { fingerprint } from "../wiki/fingerprint.ts";
import { dateOfLog, displayPath, type Page } from "../wiki/layout.ts";
import { type Entry, entryKey, isRetracted, type LoggedNote, openTodos } from "../wiki/log.ts";
import { renderComment } from "../wiki/log-comments.ts";
import { addMark } from "../wiki/log-edit.ts";
import type { Note } from "../wiki/notes.ts";
import { findSources } from "../wiki/sources.ts";
import { type Call, currentProject, type Result } from "./command.ts";
import { type Line, styled } from "./output.ts";

/**
 * A todo is `open` or `done`. Other notes are `waiting` for compile, `drafted`, `used` or `skipped`. `articles` are
 * those that it went into, from the root.
 */
type Fate = { state: "open" | "done" | "waiting" | "drafted" | "used" | "skipped"; articles: string[] };
/** `id` is `id#n`, as `cwm forget` and `cwm done` take it. */
type ShownNote = Pick<Note, "kind" | "status" | "text"> & Fate & { id: string };
type ShownEntry = {
  id: string;
  date: string;
  title: string;
  path: string;
  by?: string;
  branch?: string;
  notes: ShownNote[];
};

/** Without `--since`, the terminal shows this many entries. */
const SHOWN_ENTRIES = 30;
const MAX_NOTE_CHARS = 600;

export function run(call: Call<{ since?: number; todos?: boolean }>): Result {
  const { flags } = call;
  const since = flags.since === undefined ? "" : localDate(new Date(flags.since));
  const entries = readLog(currentProject(call), since, flags.todos);
  const shown = since || flags.todos ? entries : entries.slice(0, SHOWN_ENTRIES);
  const older = entries.length - shown.length;
  const none = flags.todos
    ? "No todo is open."
    : `Nothing was learnt ${since ? `since ${since}` : "yet"}. cwm status says what waits.`;
  const how = flags.todos ? "Close one with cwm done <id>." : "Take a note back with cwm forget <id>.";
  const lines: Line[] = [
    ...shown.flatMap(showEntry),
    older > 0 && `… and ${count(older, "older entry", "older entries")}, which --since shows.`,
    entries.length > 0 ? how : none,
  ];
  return { value: { entries }, lines };
}

/** Newest first. `since` is a `YYYY-MM-DD` date. What was forgotten or rejected is left out. */
function readLog(project: Project, since: string, onlyTodos?: boolean): ShownEntry[] {
  const logs = listLogs(project).filter((file) => dateOfLog(file) >= since);
  const { entries } = onlyTodos ? readOpenDays(project, logs) : readEntries(project, logs);
  const fateOf = createFates(project, onlyTodos ? [] : readWiki(project).pages);
  const shown = newestFirst(entries.filter((entry) => !isRetracted(entry))).map((entry): ShownEntry => {
    const { id, date, title, file, meta } = entry;
    const notes = (onlyTodos ? openTodos(entry) : entry.notes).map((note): ShownNote => {
      const { number, kind, status, text } = note;
      return { id: `${id}#${number}`, kind, status, text, ...fateOf(entry, note) };
    });
    return { id, date, title, path: displayPath(project, file), by: meta?.by, branch: meta?.branch, notes };
  });
  return shown.filter(({ notes }) => notes.length > 0);
}

/** With one of the copies that a merge may leave of an entry. */
export function newestFirst(entries: Entry[]): Entry[] {
  return [...new Map(entries.map((entry) => [entryKey(entry), entry])).values()].reverse();
}

/** Gives the first of the entries that shows a note to be wrong. */
export function findCorrections(entries: Entry[]): (entry: Entry, note: LoggedNote) => Entry | undefined {
  const standing = entries.filter((entry) => !isRetracted(entry));
  const refs = standing.flatMap((by) =>
    by.notes.flatMap(({ corrects = [] }) => corrects.map((ref) => ({ ...ref, by }))),
  );
  const byId = groupBy(refs, ({ id }) => id);
  return ({ id }, { number }) => byId.get(id)?.find((ref) => (ref.number ?? number) === number)?.by;
}

/** What became of each note. `pages` are the wiki's. */
export function createFates(project: Project, pages: Page[]): (entry: Entry, note: LoggedNote) => Fate {
  const citations = pages.flatMap((page) => findSources(page.text).map(({ id }) => ({ id, page })));
  const citing = groupBy(citations, ({ id }) => id);
  const drafted = new Set([...(readDrafts(project)?.marks.keys() ?? [])].map(idOfKey));
  return (entry, note) => {
    const own = [...new Set(citing.get(entry.id)?.map(({ page }) => page))];
    const articles = own.filter((page) => holdsNote(page, entry, note)).map((page) => displayPath(project, page.file));
    return { state: stateOf(entry, note, drafted.has(entry.id) && articles.length === 0), articles };
  };
}

function stateOf({ result, written }: Entry, note: LoggedNote, isDrafted: boolean): Fate["state"] {
  if (note.kind === "todo") return note.done ? "done" : "open";
  if (isDrafted) return "drafted";
  if (!result) return "waiting";
  const wasUsed = result === "used" && (written?.some(({ notes }) => notes.includes(note.number)) ?? true);
  return wasUsed ? "used" : "skipped";
}

/** A block that was reworded since may have come from any note of its entry that was used. */
function holdsNote(page: Page, entry: Entry, note: LoggedNote): boolean {
  if (stateOf(entry, note, false) !== "used") return false;
  const blocks = articleOf(page).blocks.filter(({ sources }) => sources.some(({ id }) => id === entry.id));
  return blocks.some(({ words }) => {
    const records = entry.written?.filter(({ print }) => print === fingerprint(words)) ?? [];
    return records.length === 0 || records.some(({ notes }) => notes.includes(note.number));
  });
}

function showEntry({ date, title, by, branch, notes }: ShownEntry): Line[] {
  const origin = [by, branch && `on ${branch}`].filter(Boolean).join(" ");
  return [
    [styled("bold", `${date} ${title}`.trim()), styled("dim", origin && `  ${origin}`)],
    ...notes.flatMap((note): Line[] => {
      const label = note.status === "confirmed" ? note.kind : `${note.kind}, ${note.status}`;
      return [
        [styled("cyan", `  ${note.id}`), ` (${label}) ${clip(oneLine(note.text), MAX_NOTE_CHARS)}`],
        [styled("dim", `      ${whereItWent(note)}`)],
      ];
    }),
    "",
  ];
}

export function whereItWent({ state, articles }: Fate): string {
  const places = {
    open: "open",
    done: "done",
    waiting: "waits for compile",
    drafted: "in a draft: run cwm review",
    skipped: "in the log only: compile skipped it",
    used: articles.length > 0 ? `in ${articles.join(", ")}` : "compiled, but no article cites it now",
  };
  return places[state];
}

export function runDone(call: Call): Result {
  const project = currentProject(call);
  const { id, text } = transact(project, () => planClosing(project, call.args[0] ?? ""));
  return { value: { id, text }, lines: [`Closed ${id}: ${text}`] };
}

/** `given` is `id#n`, or the id of an entry with one open todo. */
function planClosing(project: Project, given: string): { id: string; text: string; changes: Change[] } {
  const [id = "", number] = given.trim().toLowerCase().split("#");
  const copies = readOpenDays(project).entries.filter((entry) => entry.id === id);
  const open = copies[0] ? openTodos(copies[0]) : [];
  const [todo, rival] = open.filter((each) => number === undefined || String(each.number) === number);
  if (!todo || rival) {
    const cure = "cwm log --todos lists them, each with an id such as a1b2c3d4#2.";
    throw new UserError(`"${given}" does not name one open todo. ${cure}`);
  }
  const mark = renderComment("done", { note: String(todo.number) });
  const logs = [...new Set(copies.map(({ file }) => file))];
  const changes = logs.map((file) => editFile(project, file, (log) => log && addMark(file, log, id, mark)));
  return { id: `${id}#${todo.number}`, text: todo.text, changes: perform(project, { kind: "tidy", changes }) };
}

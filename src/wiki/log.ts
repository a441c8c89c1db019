// Reading a log as entries.

import { hash } from "../base/hash.ts";
import { groupBy } from "../base/lists.ts";
import { type LineRange, lettersOf, toLf } from "../base/text.ts";
import { believedDate } from "../base/time.ts";
import { fingerprint, wordingOf } from "./fingerprint.ts";
import { splitFrontmatter } from "./frontmatter.ts";
import { dateOfLog, type Page } from "./layout.ts";
import { type LogComment, parseComments, parseWritten, type Result, type Written } from "./log-comments.ts";
import { NOTE_START, type Note, parseNotes } from "./notes.ts";

/** A note with its number in its entry, which stays when another note is forgotten. A todo may be `done`. */
export type LoggedNote = Note & { number: number; done?: boolean };

/** One of our entries, or a section of a log that a person or another tool wrote (then `meta` is undefined). */
export type Entry = LineRange & {
  id: string;
  file: string;
  date: string;
  /** The heading's text, with its time. */
  title: string;
  meta?: Record<string, string>;
  notes: LoggedNote[];
  /** By a note's number, the index of its first line in the log. */
  noteLines: Record<number, number>;
  /** Of its words and signs. A real edit changes it, and a formatter does not. */
  wording: string;
  /** Of its letters and digits alone. Marks from format 1 have only this. */
  hash: string;
  /** Undefined while it waits for compile. */
  result?: Result | "forgotten";
  /** An earlier wording of it was used, and not rejected. */
  usedBefore: boolean;
  /** The blocks that compile wrote from it, where its marks record them. */
  written?: Written[];
  /** The fingerprints of the blocks that go once its branch is merged. */
  supersedes: string[];
  /** The numbers of the notes that were forgotten one by one. */
  withdrawn: number[];
  /** Forgotten words still stand in the log, as after a merge or a checkout. */
  remnant: boolean;
  /** The index of the line where a new mark goes. */
  markLine: number;
  /** Whether a first anchor there needs blank lines to set it apart. */
  gaps: { above: boolean; below: boolean };
  anchored: boolean;
};

type Hashes = Pick<Entry, "hash" | "wording">;

const ANCHOR = /<a id="([0-9a-f]{8})"><\/a>/;
const NOISE = /^\W*FLUSH_OK\b|^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/;
/** Where marks differ, the first of these counts. */
const PRECEDENCE = ["rejected", "used", "skipped"] as const;

/** The entries of one log. `exact` is null where it does not exist. */
export function parseLog(file: string, exact: string | null): Entry[] {
  const text = toLf(exact ?? "");
  const lines = text.split("\n");
  const read = ({ start, end }: LineRange): Entry | undefined => parseSection(file, lines.slice(start, end), start);
  const sections = rejoin(findSections(text, lines), lines, (range) => read(range)?.result !== undefined);
  const entries = sections.flatMap((range) => read(range) ?? []);
  // A section with no anchor takes its id from its letters, which one that differs only in a sign shares.
  const wordings = new Map<string, string>();
  for (const entry of entries.toSorted((a, b) => Number(b.anchored) - Number(a.anchored))) {
    const taken = wordings.get(entry.id) ?? entry.wording;
    wordings.set(entry.id, taken);
    if (!entry.anchored && taken !== entry.wording) entry.id = hash(`${entry.date} ${entry.wording}`, 8);
  }
  return entries;
}

function parseSection(file: string, lines: string[], start: number): Entry | undefined {
  const title = LOG_HEADING.exec(lines[0] ?? "")?.[1]?.trim();
  const first = title === undefined ? 0 : 1;
  const ours = lines.filter(isOurLine).join("\n");
  const comments = parseComments(ours);
  const kept = lines.slice(first).filter((line) => !isOurLine(line) && !NOISE.test(line));
  const body = kept.join("\n").replace(/^\W{0,4}FLUSH_ERROR\b[\s\S]*/m, "");
  const letters = lettersOf(body);
  const forgotten = comments.some(({ name }) => name === "forgotten");
  if (!letters && !forgotten) return undefined;

  const date = dateOfLog(file);
  const anchor = ANCHOR.exec(ours)?.[1] ?? END_MARK.exec(ours)?.[1];
  const meta = comments.find(({ name }) => name === "")?.fields;
  const hashes = beforeRelinking({ hash: hash(letters, 12), wording: hash(wordingOf(body), 8) }, comments);
  const isMerged = comments.some(({ name }) => name === "merged");
  const whole: Note = { kind: "fact", status: "confirmed", byUser: false, text: body.trim() };
  const markLine = findMarkLine(lines, first);
  const openings = lines.flatMap((line, at) => (NOTE_START.test(line) ? start + at : []));
  const entry: Entry = {
    id: anchor ?? hash(`${date} ${letters}`, 8),
    file,
    date,
    title: title ?? "",
    meta,
    ...hashes,
    ...numberNotes(meta ? parseNotes(body) : [whole], comments, openings),
    ...readResult(comments, hashes),
    written: parseWritten(comments),
    supersedes: isMerged ? [] : comments.flatMap(({ fields }) => fields.supersedes?.split(",") ?? []),
    start,
    end: start + lines.findLastIndex((line) => line.trim() !== "") + 1,
    markLine: start + markLine,
    gaps: { above: markLine > 0, below: Boolean(lines[markLine]?.trim()) },
    anchored: anchor !== undefined,
  };
  return forgotten ? { ...asForgotten(entry), remnant: letters !== "" } : entry;
}

/** Below the last mark, or else just above the end mark. Comments that stand together need no blank line. */
function findMarkLine(lines: string[], first: number): number {
  const lastMark = lines.findLastIndex((line) => /^\s*<!-- cwm:(?!end )/.test(line));
  if (lastMark >= 0) return lastMark + 1;
  const end = lines.findLastIndex((line) => END_MARK.test(line));
  return end >= 0 ? end : Math.max(first, lines.findLastIndex(isOurLine) + 1);
}

/** To make a link follow a move is no edit, so the entry keeps the hashes that it had. */
function beforeRelinking(own: Hashes, comments: LogComment[]): Hashes {
  const mark = comments.find(({ name, fields }) => name === "relinked" && fields.text === own.wording)?.fields;
  return mark?.hash && mark.was ? { hash: mark.hash, wording: mark.was } : own;
}

/** An entry that is known to be forgotten, whatever its log says. */
export function asForgotten(entry: Entry): Entry {
  return { ...entry, result: "forgotten", notes: [], remnant: entry.remnant || entry.notes.length > 0 };
}

/** `openings` are the lines that open a list item. Prose above the first one is a note too. */
function numberNotes(
  all: Note[],
  comments: LogComment[],
  openings: number[],
): Pick<Entry, "notes" | "noteLines" | "withdrawn" | "remnant"> {
  const fieldsOf = (wanted: string): LogComment["fields"][] =>
    comments.filter(({ name }) => name === wanted).map(({ fields }) => fields);
  const withdrawals = fieldsOf("withdrawn");
  const withdrawn = [...new Set(withdrawals.map(({ note }) => Number(note)))];
  const done = fieldsOf("done").map(({ note }) => Number(note));
  const standing = all.filter(({ text }) => !withdrawals.some(({ print }) => print === fingerprint(text)));
  let number = 0;
  const noteLines: Entry["noteLines"] = {};
  const notes = standing.map((note): LoggedNote => {
    do number++;
    while (withdrawn.includes(number));
    const line = openings.at(all.indexOf(note) - all.length);
    if (line !== undefined) noteLines[number] = line;
    return done.includes(number) ? { ...note, number, done: true } : { ...note, number };
  });
  return { notes, noteLines, withdrawn, remnant: standing.length < all.length };
}

function readResult(comments: LogComment[], entry: Hashes): Pick<Entry, "result" | "usedBefore"> {
  const own = { hash: entry.hash, text: entry.wording };
  const marks = comments.filter(({ name }) => name === "compiled").map(({ fields }) => fields);
  const covers = (mark: LogComment["fields"], hashes: LogComment["fields"]): boolean =>
    mark.text && hashes.text ? mark.text === hashes.text : mark.hash === hashes.hash;
  const resultOf = (hashes: LogComment["fields"]): Result | undefined =>
    PRECEDENCE.find((result) => marks.some((mark) => covers(mark, hashes) && mark.result === result));
  return { result: resultOf(own), usedBefore: marks.some((mark) => !covers(mark, own) && resultOf(mark) === "used") };
}

/** By file, its last text. Team mode replays each operation on the logs of its day, of which few differ each time. */
const parsed = new Map<string, { text: string; entries: Entry[] }>();

function parseOnce({ file, text }: Page): Entry[] {
  if (parsed.get(file)?.text !== text) parsed.set(file, { text, entries: parseLog(file, text) });
  return parsed.get(file)?.entries ?? [];
}

/** Every entry of the given logs, oldest first. Copies of one entry, as a merge leaves them, share their marks. */
export function entriesOf(logs: Page[]): Entry[] {
  const entries = logs.flatMap(parseOnce);
  const copies = groupBy(entries, ({ id }) => id);
  const timeOf = (entry: Entry): string =>
    `${believedDate(entry.date)} ${/\b\d\d:\d\d\b/.exec(entry.title)?.[0] ?? ""}`;
  return entries
    .map((entry) => ({ entry: withSharedMarks(entry, copies.get(entry.id) ?? []), time: timeOf(entry) }))
    .sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time))
    .map(({ entry }) => entry);
}

function withSharedMarks(entry: Entry, copies: Entry[]): Entry {
  if (copies.length === 1) return entry;
  const alike = copies.filter(({ wording }) => wording === entry.wording);
  const shared = {
    ...entry,
    result: PRECEDENCE.find((result) => alike.some((copy) => copy.result === result)),
    written: copies.some(({ written }) => written) ? copies.flatMap(({ written = [] }) => written) : undefined,
  };
  return copies.some(({ result }) => result === "forgotten") ? asForgotten(shared) : shared;
}

/** Names one wording of an entry: a real edit gives a new key. */
export function entryKey(entry: Pick<Entry, "id" | "wording">): string {
  return `${entry.id}-${entry.wording}`;
}

/** What a record holds for an entry. One from format 1 knows the entry by its `hash`. */
export function recordFor<T>(entry: Entry, get: (key: string) => T | undefined): T | undefined {
  return get(entryKey(entry)) ?? get(`${entry.id}-${entry.hash}`);
}

export function isRetracted(entry: Entry): boolean {
  return entry.result === "forgotten" || entry.result === "rejected";
}

/** The entries that no mark covers, each once. */
export function uncompiled(entries: Entry[]): Entry[] {
  return [...new Map(entries.filter((entry) => !entry.result).map((entry) => [entryKey(entry), entry])).values()];
}

export function openTodos(entry: Entry): LoggedNote[] {
  return isRetracted(entry) ? [] : entry.notes.filter(({ kind, done }) => kind === "todo" && !done);
}

/** Whether all that an entry did was to remove lines, which then stay until its branch is merged. */
export function onlyRemoves({ supersedes, written }: Entry): boolean {
  return supersedes.length > 0 && !written?.length;
}

/** Whether an entry's notes were taken from git's history or from a document, and not from a session. */
export function isImported({ meta }: { meta?: { session?: string } }): boolean {
  return meta?.session === "git" || meta?.session === "document";
}

// Where one entry of a log ends and the next begins.

const LOG_HEADING = /^ {0,3}#{1,3}[ \t]+(.*)/;
const END_MARK = /^\s*<!-- cwm:end (\w+)/m;
const MAX_REJOINED = 30;

/** Whether a line of a log is an anchor, a head or a mark. */
export function isOurLine(line: string): boolean {
  return /^\s*(?:<a id="[0-9a-f]{8}"><\/a>|<!-- cwm[ :])/.test(line);
}

function findSections(text: string, lines: string[]): LineRange[] {
  const fenced = text.includes("```") || text.includes("~~~") ? fencedLines(lines) : [];
  const first = splitFrontmatter(text).bodyLine;
  const cuts = [first];
  for (let index = first; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (END_MARK.test(line)) cuts.push(index + 1);
    else if (LOG_HEADING.test(line) && (!fenced[index] || isOurLine(lines[index + 1] || lines[index + 2] || ""))) {
      cuts.push(index);
    }
  }
  return cuts.map((start, index) => ({ start, end: cuts[index + 1] ?? lines.length }));
}

/** For each line, whether it belongs to a code fence. A fence that never closes does not count. */
function fencedLines(lines: string[]): boolean[] {
  const fenced = lines.map(() => false);
  let open: { line: number; fence: string } | undefined;
  for (const [line, text] of lines.entries()) {
    const match = /^\s*(`{3,}|~{3,})([^`]*)$/.exec(text);
    if (!match?.[1]) continue;
    if (!open) open = { line, fence: match[1] };
    else if (match[1].startsWith(open.fence) && !match[2]?.trim()) {
      fenced.fill(true, open.line, line + 1);
      open = undefined;
    }
  }
  return fenced;
}

/**
 * A formatter turns an underlined heading into one with `#`, which splits a section that was marked as a whole.
 * Such pieces are put together again where the mark then covers them.
 */
function rejoin(sections: LineRange[], lines: string[], isCovered: (range: LineRange) => boolean): LineRange[] {
  const oursIn = ({ start, end }: LineRange): string[] => lines.slice(start, end).filter(isOurLine);
  const isPlain = sections.map((section) => oursIn(section).length === 0);
  let joinedUntil = 0;
  return sections.flatMap((section, index) => {
    if (section.start < joinedUntil) return [];
    if (!isPlain[index + 1] || !oursIn(section).some((line) => line.includes("cwm:compiled"))) return section;
    const next = sections.slice(index + 1, index + 1 + MAX_REJOINED);
    const plain = next.filter((_, step) => isPlain.slice(index + 1, index + 2 + step).every(Boolean));
    const whole = [section, ...plain].map(({ end }) => ({ start: section.start, end })).find(isCovered) ?? section;
    joinedUntil = whole.end;
    return whole;
  });
}

// Edits to the exact text of a log.

import { appendLines, type LineRange, oneLine, type Splice, spliceAll, stripControls, toLf } from "../base/text.ts";
import { fingerprint } from "./fingerprint.ts";
import { type Entry, entryKey, isOurLine, parseLog, recordFor } from "./log.ts";
import { type Mark, type Marks, renderComment, renderWritten, type Written } from "./log-comments.ts";
import { escapeMarks, NOTE_START, type Note, parseNotes, renderNote } from "./notes.ts";
import { tidyHeading, tidyText } from "./tidy.ts";

export type NewEntry = {
  id: string;
  date: string;
  time: string;
  title: string;
  /** Fields of the entry's first comment, in order. Empty ones are left out. */
  meta: Record<string, string | undefined>;
  notes: Note[];
  /** The numbers of the notes that have been forgotten since. The others keep theirs. */
  withdrawn?: number[];
};

/** A merge can leave an entry in its log twice. */
const copiesOf = (file: string, log: string, id: string): Entry[] =>
  parseLog(file, log).filter((entry) => entry.id === id);

const anchorOf = (id: string): string => `<a id="${id}"></a>`;

/** The log with one more entry; `log` is null for a new file. */
export function appendEntry(log: string | null, entry: NewEntry): string {
  const text = log?.trim() ? log : `# ${entry.date}\n`;
  const heading = `## ${entry.time} ${tidyHeading(escapeMarks(entry.title))}`.trim();
  const isTaken = toLf(text).includes(`\n${heading}\n`);
  return appendLines(text, [
    ...(/\n[ \t]*\n$/.test(toLf(text.slice(-20))) ? [] : [""]),
    isTaken ? `${heading} (${entry.id})` : heading,
    "",
    anchorOf(entry.id) + renderComment("", entry.meta),
    "",
    ...entry.notes.map((note) => renderNote({ ...note, text: tidyText(oneLine(note.text)) })),
    "",
    ...(entry.withdrawn ?? []).map((note) => renderComment("withdrawn", { note: String(note) })),
    `<!-- cwm:end ${entry.id} -->`,
  ]);
}

export function insertMarks({ id, anchored, markLine, gaps }: Entry, marks: string[]): Splice {
  const gap = (isWanted: boolean): string[] => (isWanted ? [""] : []);
  const lines = anchored ? marks : [...gap(gaps.above), anchorOf(id), "", ...marks, ...gap(gaps.below)];
  return { start: markLine, end: markLine, lines };
}

function renderMark({ hash, wording }: Entry, { result, written, supersedes }: Mark): string {
  const fields = { hash, result, text: wording, wrote: renderWritten(written), supersedes: supersedes?.join() };
  return renderComment("compiled", fields);
}

/** The log with a mark on each entry whose key is in `marks`. */
export function markEntries(file: string, log: string, marks: Marks): string {
  const splices = parseLog(file, log).flatMap((entry) => {
    const mark = recordFor(entry, (key) => marks.get(key));
    if (!mark || mark.result === entry.result || entry.result === "forgotten") return [];
    return insertMarks(entry, [renderMark(entry, mark)]);
  });
  return spliceAll(log, splices);
}

/**
 * The log without an entry's title and notes. Its head stays, so that the same turns are never captured again.
 * `written` is for an entry whose marks do not record what was compiled from it.
 */
export function forgetEntry(file: string, log: string, id: string, written?: Written[]): string {
  const lines = toLf(log).split("\n");
  const copies = copiesOf(file, log, id);
  const ours = new Set(copies.flatMap(({ start, end }) => lines.slice(start, end).map((line) => line.trim())));
  const kept = [...ours].filter((line) => /^<!-- cwm:(?:compiled|mended|forgotten) /.test(line));
  const verdict = kept.some((line) => line.includes(":forgotten"))
    ? []
    : [renderComment("forgotten", { wrote: renderWritten(written) })];
  const meta = copies.find((entry) => entry.meta)?.meta;
  const blank = ({ start, title }: Entry): string[] => [
    `${/^ *(#{1,3}) /.exec(lines[start] ?? "")?.[1] ?? "##"} ${/^\d\d:\d\d /.exec(title)?.[0] ?? ""}Forgotten ${id}`,
    "",
    anchorOf(id) + (meta ? renderComment("", meta) : ""),
    "",
    ...kept,
    ...verdict,
    `<!-- cwm:end ${id} -->`,
  ];
  const splices = copies.map((entry, index) => ({ ...entry, lines: index === 0 ? blank(entry) : [] }));
  return spliceAll(log, splices);
}

/**
 * The log without the given notes of one of our entries, nor any that were forgotten before. What the entry had come
 * to, it still has. `written` is as for `forgetEntry`.
 */
export function withdrawNotes(file: string, log: string, id: string, numbers: number[], written?: Written[]): string {
  const lines = toLf(log).split("\n");
  const copies = copiesOf(file, log, id).filter(({ meta }) => meta);
  const splices = copies.flatMap((entry) => {
    const going = entry.notes.filter(({ number }) => numbers.includes(number));
    const staying = new Set(entry.notes.filter((note) => !going.includes(note)).map(({ text }) => text));
    const marks = going.map(({ number, text }) =>
      renderComment("withdrawn", { note: String(number), print: fingerprint(text), wrote: renderWritten(written) }),
    );
    const gone = noteRanges(lines, entry).filter(({ start, end }) =>
      parseNotes(lines.slice(start, end).join("\n")).every(({ text }) => !staying.has(text)),
    );
    // The title may tell the fact too.
    const title = `## ${/^\d\d:\d\d /.exec(entry.title)?.[0] ?? ""}Entry ${id}`;
    const retitled = entry.title ? [{ start: entry.start, end: entry.start + 1, lines: [title] }] : [];
    return [...retitled, insertMarks(entry, marks), ...gone.map((range) => ({ ...range, lines: [] }))];
  });
  const after = spliceAll(log, splices);
  const result = copies[0]?.result;
  if (!result || result === "forgotten") return after;
  return markEntries(file, after, new Map(copiesOf(file, after, id).map((entry) => [entryKey(entry), { result }])));
}

function noteRanges(lines: string[], { start, end }: Entry): LineRange[] {
  const ranges: LineRange[] = [];
  for (let index = start + 1; index < end; index++) {
    const line = stripControls(lines[index] ?? "");
    const last = ranges.at(-1);
    if (!line.trim() || isOurLine(line)) continue;
    if (last && !NOTE_START.test(line)) last.end = index + 1;
    else ranges.push({ start: index, end: index + 1 });
  }
  return ranges;
}

/** The log with one more mark on an entry. */
export function addMark(file: string, log: string, id: string, mark: string): string {
  const splices = copiesOf(file, log, id).map((entry) => insertMarks(entry, [mark]));
  return spliceAll(log, splices);
}

/** The log with an entry waiting for compile again. */
export function unmarkEntry(file: string, log: string, id: string): string {
  const lines = toLf(log).split("\n");
  const isKept = (line: string): boolean => !line.startsWith("<!-- cwm:compiled ");
  const unmark = ({ start, end }: Entry): Splice => ({ start, end, lines: lines.slice(start, end).filter(isKept) });
  return spliceAll(log, copiesOf(file, log, id).map(unmark));
}

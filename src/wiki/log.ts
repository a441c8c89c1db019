import { hash } from "../base/hash.ts";
import { lettersOf, stripControls } from "../base/text.ts";
import type { Page } from "./layout.ts";
import { dateOfLog } from "./layout.ts";
import { fencedLines, splitFrontmatter } from "./page.ts";

export const NOTE_KINDS = ["decision", "gotcha", "pattern", "fact", "todo"] as const;
export const NOTE_STATUSES = ["confirmed", "unverified", "planned"] as const;

export type Note = {
  kind: (typeof NOTE_KINDS)[number];
  status: (typeof NOTE_STATUSES)[number];
  /** The user said it, as against the assistant. */
  byUser: boolean;
  text: string;
};
export type Result = "used" | "skipped" | "rejected";

/** One of our entries, or a section of a log that a person or another tool wrote (then `meta` is undefined). */
export type Entry = {
  id: string;
  file: string;
  date: string;
  /** The heading's text, with its time. */
  title: string;
  meta?: Record<string, string>;
  notes: Note[];
  hash: string;
  /** Undefined while it waits for compile. */
  result?: Result | "forgotten";
  /** An earlier wording of it was used, and not rejected. */
  usedBefore: boolean;
  /** Line indexes: the entry's range, and where a new mark goes. */
  start: number;
  end: number;
  markLine: number;
  anchored: boolean;
};

const HEADING = /^ {0,3}#{1,3}[ \t]+(.*)/;
const ANCHOR = /<a id="([0-9a-f]{8})"><\/a>/;
const OURS = /^\s*(?:<a id="[0-9a-f]{8}"><\/a>|<!-- cwm[ :])/;
const END = /^\s*<!-- cwm:end /;
const NOISE = /^\W*FLUSH_OK\b|^(?:<{7}|={7}|>{7}|\|{7})(?: |$)/;
/** Where marks differ, the first of these counts. */
const PRECEDENCE = ["forgotten", "rejected", "used", "skipped"] as const;

/** The entries of one log, from its LF text. */
export function parseLog(file: string, text: string): Entry[] {
  const lines = text.split("\n");
  const fenced = text.includes("```") || text.includes("~~~") ? fencedLines(lines) : [];
  const entries: Entry[] = [];
  let start = splitFrontmatter(text).bodyLine;
  const close = (end: number): void => {
    const entry = end > start && parseSection(file, lines.slice(start, end), start);
    if (entry) entries.push(entry);
    start = end;
  };
  for (let index = start; index < lines.length; index++) {
    const line = lines[index] ?? "";
    if (END.test(line)) close(index + 1);
    else if (HEADING.test(line) && (!fenced[index] || OURS.test(lines[index + 1] || lines[index + 2] || ""))) {
      close(index);
    }
  }
  close(lines.length);
  return entries;
}

function parseSection(file: string, lines: string[], start: number): Entry | undefined {
  const title = HEADING.exec(lines[0] ?? "")?.[1]?.trim();
  const first = title === undefined ? 0 : 1;
  const marks = lines.filter((line) => OURS.test(line)).join("\n");
  const kept = lines.slice(first).filter((line) => !OURS.test(line) && !NOISE.test(line));
  const body = kept.join("\n").replace(/^\W{0,4}FLUSH_ERROR\b[\s\S]*/m, "");
  const letters = lettersOf(body);
  const forgotten = marks.includes("<!-- cwm:forgotten");
  if (!letters && !forgotten) return undefined;

  const date = dateOfLog(file);
  const anchor = ANCHOR.exec(marks)?.[1];
  const meta = parseFields(/<!-- cwm (.*?)-->/.exec(marks)?.[1]);
  const digest = hash(letters, 12);
  const compiled = [...marks.matchAll(/<!-- cwm:compiled hash=(\w+) result=(\w+)/g)];
  const resultOf = (wording?: string): Entry["result"] =>
    PRECEDENCE.find((result) => compiled.some((mark) => mark[1] === wording && mark[2] === result));
  const whole: Note = { kind: "fact", status: "confirmed", byUser: false, text: body.trim() };
  return {
    id: anchor ?? hash(`${date} ${letters}`, 8),
    file,
    date,
    title: title ?? "",
    meta,
    notes: forgotten ? [] : meta ? parseNotes(body) : [whole],
    hash: digest,
    result: forgotten ? "forgotten" : resultOf(digest),
    usedBefore: compiled.some((mark) => mark[1] !== digest && resultOf(mark[1]) === "used"),
    start,
    end: start + lines.findLastIndex((line) => line.trim() !== "") + 1,
    markLine: start + Math.max(first, lines.findLastIndex((line) => OURS.test(line) && !END.test(line)) + 1),
    anchored: anchor !== undefined,
  };
}

function parseFields(text: string | undefined): Record<string, string> | undefined {
  if (text === undefined) return undefined;
  return Object.fromEntries([...text.matchAll(/(\w+)=(?:"([^"]*)"|(\S+))/g)].map((m) => [m[1], m[2] ?? m[3]]));
}

function parseNotes(body: string): Note[] {
  const items = stripControls(body)
    .split(/^(?:[-*+]|\d+[.)])[^\S\n]+/m)
    .map((item) => item.replace(/\s+/g, " ").trim());
  return items.filter(Boolean).map((item) => {
    const match = /^[*_]{2}(\w+):?[*_]{2} ?(?:\(([\w, ]*)\))?:? (.*)/.exec(item);
    const kind = NOTE_KINDS.find((name) => name === match?.[1]?.toLowerCase());
    const tags = (kind && match?.[2]?.toLowerCase()) || "";
    return {
      kind: kind ?? "fact",
      status: NOTE_STATUSES.find((status) => tags.includes(status)) ?? "confirmed",
      byUser: tags.includes("user"),
      text: (kind && match?.[3]) || item,
    };
  });
}

/** Every entry of the given logs, oldest first. Copies of one entry, as a merge leaves them, share their marks. */
export function entriesOf(logs: Page[]): Entry[] {
  const entries = logs.flatMap((page) => parseLog(page.file, page.text));
  const marks = new Set(entries.map(({ id, hash, result }) => `${id} ${result === "forgotten" ? "" : hash} ${result}`));
  for (const entry of entries) {
    entry.result = PRECEDENCE.find((result) =>
      marks.has(`${entry.id} ${result === "forgotten" ? "" : entry.hash} ${result}`),
    );
    if (entry.result === "forgotten") entry.notes = [];
  }
  const timeOf = (entry: Entry): string => entry.date + (/\b\d\d:\d\d\b/.exec(entry.title)?.[0] ?? "");
  const timed = entries.map((entry) => ({ entry, time: timeOf(entry) }));
  timed.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
  return timed.map(({ entry }) => entry);
}

/** Names one wording of an entry: a real edit gives a new key. */
export function entryKey(entry: Pick<Entry, "id" | "hash">): string {
  return `${entry.id}-${entry.hash}`;
}

export function isRetracted(entry: Entry): boolean {
  return entry.result === "forgotten" || entry.result === "rejected";
}

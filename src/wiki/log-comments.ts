// The comments below an entry's heading: its head, and the marks that say what became of it.

import { oneLine } from "../base/text.ts";

/** A block that compile wrote, and the numbers of the entry's notes that it came from. */
export type Written = { print: string; notes: number[] };
export type Result = "used" | "skipped" | "rejected";
/** What compile or review made of an entry. */
export type Mark = { result: Result; written?: Written[]; supersedes?: string[] };
/** By entry key. */
export type Marks = Map<string, Mark>;
/** `name` is empty for the head. */
export type LogComment = { name: string; fields: Record<string, string> };

const COMMENT = /<!-- cwm(?::(\w+))?( .*?)?-->/g;
const FIELD = /(\w+)=(?:"([^"]*)"|(\S+))/g;

export function parseComments(text: string): LogComment[] {
  return [...text.matchAll(COMMENT)].map(([, name = "", rest = ""]) => ({
    name,
    fields: Object.fromEntries([...rest.matchAll(FIELD)].map(([, key, quoted, plain]) => [key, quoted ?? plain])),
  }));
}

/** Empty fields are left out. */
export function renderComment(name: string, fields: Record<string, string | undefined> = {}): string {
  const pairs = Object.entries(fields).flatMap(([key, value]) => {
    const safe = oneLine(value ?? "").replace(/["<>]/g, "");
    if (!safe) return [];
    return key === "by" || safe.includes(" ") ? `${key}="${safe}"` : `${key}=${safe}`;
  });
  return ["<!--", name ? `cwm:${name}` : "cwm", ...pairs, "-->"].join(" ");
}

/** As in `1:9f2c1a,2.3:07be41`: the numbers of the notes, then the fingerprint. */
export function renderWritten(written: Written[] | undefined): string | undefined {
  return written && ([...new Set(written.map(({ notes, print }) => `${notes.join(".")}:${print}`))].join() || "none");
}

/** Undefined where no mark has a record. */
export function parseWritten(comments: LogComment[]): Written[] | undefined {
  const records = comments.flatMap(({ name, fields }) => (name && fields.wrote) || []);
  if (records.length === 0) return undefined;
  return [...records.join().matchAll(/([\d.]*):(\w+)/g)].map(([, notes = "", print = ""]) => ({
    print,
    notes: notes.split(".").filter(Boolean).map(Number),
  }));
}

// What the model may ask for. There is no whole-file rewrite: that is how a wiki loses facts.

import * as z from "zod";
import type { Entry, LoggedNote } from "../../wiki/log.ts";

const path = z.string().max(300);
const line = z.string().max(300);
const text = z.string().max(6000);
const notes = z.array(z.number()).default([]);
const reason = z.string().default("");

const editSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal("create"), path, title: line, summary: line }),
  z.object({ op: z.literal("describe"), path, summary: line }),
  z.object({ op: z.literal("add"), path, heading: line, text, notes }),
  z.object({ op: z.literal("replace"), path, old: text, text, notes, reason }),
  z.object({ op: z.literal("doubt"), path, old: text, notes, reason: line }),
  z.object({ op: z.literal("retire"), path, old: text, notes, reason }),
  z.object({ op: z.literal("rename"), from: line, to: line, notes }),
  z.object({ op: z.literal("skip"), notes, reason }),
]);

export const planSchema = z.object({
  read: z.array(path).max(20).default([]),
  edits: z.array(editSchema).max(200).default([]),
});

export type Edit = z.infer<typeof editSchema>;
/** A batch's note number `n` is item `n - 1`. */
export type BatchNote = LoggedNote & { entry: Entry };

/** Todos stay in the log. */
export function notesOf(entries: Entry[]): BatchNote[] {
  return entries.flatMap((entry) =>
    entry.notes.filter(({ kind }) => kind !== "todo").map((note) => ({ ...note, entry })),
  );
}

// What the model may ask for. There is no whole-file rewrite: that is how a wiki loses facts.
import * as z from "zod";
import { explain } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { mustGoAlone, type RetryState } from "../../model/retry.ts";
import { readForEdit, type WikiFiles } from "../../project/pages.ts";
import type { Entry, LoggedNote } from "../../wiki/log.ts";

const path = z.string().max(300);
const line = z.string().max(300);
const text = z.string().max(6000);
const notes = z.array(z.number()).default([]);
const triggers = z.array(z.string()).optional();
const reason = z.string().default("");

const editSchema = z.discriminatedUnion("op", [
  z.object({ op: z.literal("create"), path, title: line, summary: line, triggers }),
  z.object({ op: z.literal("describe"), path, summary: line, triggers }),
  z.object({ op: z.literal("add"), path, heading: line, text, notes, triggers }),
  z.object({ op: z.literal("replace"), path, old: text, text, notes, reason }),
  z.object({ op: z.literal("doubt"), path, old: text, notes, reason: line }),
  z.object({ op: z.literal("symptom"), path, old: text, notes }),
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

// Which entries go to the model together.

const BATCH_CHARS = 10_000;
const BATCH_NOTES = 12;
const MAX_ENTRY_CHARS = 25_000;
/** What a note's frame adds to the request. */
const FRAME_CHARS = 110;

function sizeOf(entries: Entry[]): number {
  return notesOf(entries).reduce((sum, { text }) => sum + text.length + FRAME_CHARS, 0);
}

/** The oldest entries that fit together. One that has failed in a batch goes alone, and one with a stored plan waits its turn. */
export function nextBatch(waiting: Entry[], retry: RetryState, isPlanned: (entry: Entry) => boolean): Entry[] {
  const batch = waiting.slice(0, 1);
  for (const entry of waiting.slice(1)) {
    const more = [...batch, entry];
    if (isPlanned(entry) || more.some((each) => mustGoAlone(retry, each))) break;
    if (sizeOf(more) > BATCH_CHARS || notesOf(more).length > BATCH_NOTES) break;
    batch.push(entry);
  }
  return batch;
}

/** The entries on which no model call should be spent, each with the reason. */
export function findUnfit(wiki: WikiFiles, entries: Entry[]): { entry: Entry; cause: string }[] {
  return [...groupBy(entries, ({ file }) => file)].flatMap(([file, own]) => {
    try {
      readForEdit(wiki, file);
    } catch (error) {
      return own.map((entry) => ({ entry, cause: explain(error) }));
    }
    const cause = `It is over ${MAX_ENTRY_CHARS} characters. Split it with headings in ${file}.`;
    return own.filter((entry) => sizeOf([entry]) > MAX_ENTRY_CHARS).map((entry) => ({ entry, cause }));
  });
}

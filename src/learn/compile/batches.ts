// Which entries go to the model together.

import { explain } from "../../base/errors.ts";
import { groupBy } from "../../base/lists.ts";
import { readForEdit, type WikiFiles } from "../../project/pages.ts";
import { mustGoAlone, type RetryState } from "../../project/state/retry.ts";
import type { Entry } from "../../wiki/log.ts";
import { notesOf } from "./plan.ts";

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

// Which entries go to the model together.
import { explain } from "../../base/errors.ts";
import { readExact } from "../../base/files.ts";
import { BATCH_FAILURES } from "../../project/state/retry.ts";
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

/** The oldest entries that fit together. One that has failed in a batch goes alone. */
export function nextBatch(waiting: Entry[], failuresOf: (entry: Entry) => number): Entry[] {
  const batch = waiting.slice(0, 1);
  for (const entry of waiting.slice(1)) {
    const more = [...batch, entry];
    if (more.some((each) => failuresOf(each) >= BATCH_FAILURES)) break;
    if (sizeOf(more) > BATCH_CHARS || notesOf(more).length > BATCH_NOTES) break;
    batch.push(entry);
  }
  return batch;
}

/** Returns a check that says why no model call should be spent on an entry, if so. */
export function createObstacleCheck(): (entry: Entry) => string | undefined {
  const byLog = new Map<string, string | undefined>();
  const unmarkable = (file: string): string | undefined => {
    try {
      readExact(file);
      return undefined;
    } catch (error) {
      return explain(error);
    }
  };
  return (entry) => {
    if (sizeOf([entry]) > MAX_ENTRY_CHARS)
      return `It is over ${MAX_ENTRY_CHARS} characters. Split it with headings in ${entry.file}.`;
    if (!byLog.has(entry.file)) byLog.set(entry.file, unmarkable(entry.file));
    return byLog.get(entry.file);
  };
}

// What has been learnt since the user was last told, one line for each note.

import type { Change } from "../base/changes.ts";
import { oneLine } from "../base/text.ts";
import { changeTo } from "../project/journal.ts";
import { readStateLines, type Store, statePath } from "../project/state.ts";
import { retractedHere } from "../project/verdicts.ts";
import type { NewEntry } from "../wiki/log-edit.ts";

export const NEWS = "news.log";

export function addNews(store: Store, { id, notes }: NewEntry): Change {
  const lines = [...readStateLines(store, NEWS), ...notes.map(({ text }) => `${id} ${oneLine(text)}`)];
  return changeTo(statePath(store, NEWS), `${lines.join("\n")}\n`);
}

/** Oldest first, without what was taken back since. */
export function readNews(store: Store): string[] {
  const lines = readStateLines(store, NEWS);
  const retracted = lines.length > 0 ? retractedHere(store) : new Set();
  return lines
    .filter((line) => !retracted.has(line.slice(0, line.indexOf(" "))))
    .map((line) => line.replace(/^\S+ /, ""));
}

// What has been learnt since the user was last told, one line for each note.

import type { Change } from "../../base/changes.ts";
import { oneLine } from "../../base/text.ts";
import type { NewEntry } from "../../wiki/log-edit.ts";
import { changeTo } from "./journal.ts";
import type { Store } from "./store.ts";
import { readStateLines, statePath } from "./store.ts";

export const NEWS = "news.log";

export function addNews(store: Store, { id, notes }: NewEntry): Change {
  const lines = [...readStateLines(store, NEWS), ...notes.map(({ text }) => `${id} ${oneLine(text)}`)];
  return changeTo(statePath(store, NEWS), `${lines.join("\n")}\n`);
}

/** Oldest first. */
export function readNews(store: Store): string[] {
  return readStateLines(store, NEWS).map((line) => line.replace(/^\S+ /, ""));
}

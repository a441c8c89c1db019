// Changes that were made to one version of the wiki, made again on another, with no model.

import path from "node:path";
import { type Change, isRealChange } from "../base/changes.ts";
import { spliceAll, toLf } from "../base/text.ts";
import { isDated, type Page } from "../wiki/layout.ts";
import { type Entry, entriesOf, entryKey, isRetracted, parseLog } from "../wiki/log.ts";
import { forgetEntry } from "../wiki/log-edit.ts";
import { merge } from "./merge.ts";
import { replayArticles, same } from "./replay-articles.ts";

/** The version to make them on. `logsBeside` gives the logs of the same day in the same folder. */
export type Destination = { read: (file: string) => string | null; logsBeside: (log: string) => Page[] };

/** `redo` are the entries whose edits could not be made. `lost` are the files with such an edit that cites none. */
export type Replayed = { changes: Change[]; redo: string[]; lost: string[] };

const isLog = ({ file }: Change): boolean => isDated(path.basename(file)) && !file.endsWith(".raw.md");

/** An entry that the changes add or mark, as it is after them, and its copies at the destination. */
type Touched = { entry: Entry; added: boolean; there: Entry[] };

function findTouched(changes: Change[], destination: Destination): Touched[] {
  const stateOf = (entry: Entry): string => `${entryKey(entry)} ${entry.result} ${entry.notes.map(({ done }) => done)}`;
  return changes.filter(isLog).flatMap(({ file, before, after }) => {
    const old = parseLog(file, toLf(before ?? ""));
    const there = entriesOf(destination.logsBeside(file));
    return parseLog(file, toLf(after ?? ""))
      .filter((entry) => !old.some((other) => stateOf(other) === stateOf(entry)))
      .map((entry) => ({
        entry,
        added: !old.some(({ id }) => id === entry.id),
        there: there.filter(({ id }) => id === entry.id),
      }));
  });
}

/** Whether the destination has come as far with the entry as the changes take it. */
function hasLanded({ entry, added, there }: Touched): boolean {
  const doneIn = ({ notes }: Entry): number => notes.filter(({ done }) => done).length;
  return there.some((other) => {
    if (other.result === "forgotten") return true;
    if (isRetracted(entry)) return other.result === entry.result;
    const asFar = other.withdrawn.length >= entry.withdrawn.length && doneIn(other) >= doneIn(entry);
    // A reviewer may have reworded an entry that came with its lines, and its mark then covers the old words.
    return asFar && (!entry.result || other.result !== undefined || (other.usedBefore && (added || !entry.usedBefore)));
  });
}

/** How much of what the changes do to entries the destination has. With no such changes, none. */
export function landedShare(changes: Change[], destination: Destination): "none" | "some" | "all" {
  const landed = findTouched(changes, destination).map(hasLanded);
  if (!landed.includes(true)) return "none";
  return landed.includes(false) ? "some" : "all";
}

/** Changes to articles and logs. An entry whose edits cannot all be made is left unmarked, to be compiled again. */
export function replay(changes: Change[], destination: Destination): Replayed {
  const touched = findTouched(changes, destination);
  if (touched.length > 0 && touched.every(hasLanded)) return { changes: [], redo: [], lost: [] };
  const isMoot = (each: Touched): boolean => hasLanded(each) || (!each.added && each.there.length === 0);
  const moot = touched.filter(isMoot).map(({ entry }) => entry.id);
  const articles = replayArticles(
    changes.filter((change) => !isLog(change)),
    destination.read,
    moot,
  );
  const logs = changes.filter(isLog).flatMap((change) => {
    const own = touched.filter(({ entry }) => entry.file === change.file);
    if (own.length > 0 && own.every(isMoot)) return [];
    return replayLog(change, destination.read(change.file), [...moot, ...articles.redo]);
  });
  return { ...articles, changes: [...articles.changes, ...logs].filter(isRealChange) };
}

function replayLog({ file, before, after }: Change, current: string | null, unmarked: string[]): Change {
  const mine = after && withoutNewMarks(file, before ?? "", after, unmarked);
  if (same(current, before) || current === null)
    return { file, before: current, after: before && !current ? null : mine };
  if (mine === null) return { file, before: current, after: current };
  const merged = merge(toLf(before ?? ""), toLf(current), toLf(mine)) ?? current;
  const forgotten = parseLog(file, toLf(mine)).filter(({ result }) => result === "forgotten");
  return { file, before: current, after: forgotten.reduce((log, { id }) => forgetEntry(file, log, id), merged) };
}

/** `after` without the marks of compile on these entries, unless `before` has them. */
export function withoutNewMarks(file: string, before: string, after: string, ids: string[]): string {
  const lines = toLf(after).split("\n");
  const isNewMark = (line: string): boolean => line.startsWith("<!-- cwm:compiled ") && !before.includes(line);
  const splices = parseLog(file, toLf(after))
    .filter(({ id }) => ids.includes(id))
    .map(({ start, end }) => ({ start, end, lines: lines.slice(start, end).filter((line) => !isNewMark(line)) }));
  return spliceAll(after, splices);
}

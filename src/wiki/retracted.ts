import type { Wiki } from "./layout.ts";
import { isRetracted, readEntries } from "./log.ts";
import { findSources } from "./sources.ts";

/** The entries that the logs mark as forgotten or rejected. */
export function retractedIds(wiki: Wiki, logs?: string[]): Set<string> {
  return new Set(readEntries(wiki, logs).entries.flatMap((entry) => (isRetracted(entry) ? entry.id : [])));
}

/** Whether a text cites entries, and all of them are among `ids`. */
export function drawnOnlyFrom(text: string, ids: Set<string>): boolean {
  const sources = findSources(text);
  return sources.length > 0 && sources.every(({ id }) => ids.has(id));
}

/**
 * An article for reading, with the lines blanked that only retracted entries support. A merge can bring such lines
 * back; the next compile removes them from the file.
 */
export function withoutRetracted(text: string, ids: Set<string>): string {
  return ids.size === 0 ? text : text.replace(/^.*\]\(.*$/gm, (line) => (drawnOnlyFrom(line, ids) ? "" : line));
}

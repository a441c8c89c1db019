import path from "node:path";
import { relativePath } from "../base/files.ts";
import { lettersOf } from "../base/text.ts";

/** A link from a block of an article to the entry that it was drawn from. `link` is its Markdown. */
export type Source = { date: string; id: string; link: string };

const LINK = /\[(\d{4}-\d\d-\d\d)\]\([^\s()#]*#([0-9a-f]{8})\)/g;
const GROUP = new RegExp(`[ \\t]?(?:\\(amended\\)\\s+)?\\(${LINK.source}(?:,\\s+${LINK.source})*\\)`, "g");

/** Stands before the sources of a block that also holds words from no entry, such as a person's. */
export const AMENDED = "(amended)";

/** The label of a block that is not confirmed. It stands just before the block's sources. */
export const STATUS_LABEL = /\((planned|unverified)\)/;

export function findSources(text: string): Source[] {
  return [...text.matchAll(LINK)].map(([link, date = "", id = ""]) => ({ date, id, link }));
}

export function citesAny(text: string, ids: Set<string>): boolean {
  return ids.size > 0 && findSources(text).some(({ id }) => ids.has(id));
}

/** The indexes of the lines of an LF text that cite one of `ids`. */
export function linesCiting(text: string, ids: Set<string>): number[] {
  return citesAny(text, ids) ? text.split("\n").flatMap((line, index) => (citesAny(line, ids) ? index : [])) : [];
}

export function stripSources(text: string): string {
  return text.replace(GROUP, "");
}

/** Whether a paragraph holds nothing but the label and sources of the code block or table above it. */
export function isSourceLine(paragraph: string): boolean {
  return stripSources(paragraph).replace(STATUS_LABEL, "").trim() === "";
}

/** Whether a block's sources account for all of it: they stand once, at its end, and did not merely amend it. */
export function isFullySourced(block: string): boolean {
  const [group] = block.matchAll(GROUP);
  return group !== undefined && !block.includes(AMENDED) && !lettersOf(block.slice(group.index + group[0].length));
}

/** `([date](log#id), …)`, each entry once. */
export function renderSources(sources: Source[]): string {
  return `(${[...new Map(sources.map((source) => [source.id, source.link])).values()].join(", ")})`;
}

export function sourceOf(entry: { date: string; id: string; file: string }, articleFile: string): Source {
  return { date: entry.date, id: entry.id, link: `[${entry.date}](${hrefTo(articleFile, entry.file)}#${entry.id})` };
}

/** A relative link target that forges follow, whatever the names hold. */
export function hrefTo(fromFile: string, toFile: string): string {
  return relativePath(path.dirname(fromFile), toFile).replace(/[\s()#%<>?[\]]/g, (character) =>
    "()".includes(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character),
  );
}

// What ends a compiled block: its labels, then its links to the entries that it was drawn from.

import path from "node:path";
import { relativePath } from "../base/files.ts";
import { lettersOf, oneLine } from "../base/text.ts";

/** `link` is the Markdown as it stands. */
export type Source = { date: string; id: string; link: string };
/**
 * `planned` and `unverified` come from the note. `rule` is a standing order of the user's. `amended` says that the
 * block also holds words from no entry. `doubted` gives a reason, and `unmerged` the branch where it was learnt.
 * `to be replaced` says that a change is planned. `corrected` gives a later note's words, and is only ever shown.
 */
export type Labels = Partial<Record<LabelName, string>>;
type LabelName =
  "planned" | "unverified" | "rule" | "amended" | "doubted" | "unmerged" | "to be replaced" | "corrected";

const DATE = "\\d{4}-\\d\\d-\\d\\d";
const MARKDOWN_LINK = `\\[(${DATE})\\]\\([^\\s()#]*#([0-9a-f]{8})\\)`;
/** An editor such as Obsidian may rewrite a source in this form. */
const WIKILINK = `\\[\\[[^[\\]#|\\n]*?(${DATE})[^[\\]#|\\n]*#\\^?([0-9a-f]{8})(?:\\\\?\\|[^[\\]\\n]*)?\\]\\]`;
const LINK = new RegExp(`(?:${MARKDOWN_LINK}|${WIKILINK})`, "g");
const GROUP = new RegExp(`[ \\t]?(?:\\(amended\\)\\s+)?\\(${LINK.source}(?:,\\s+${LINK.source})*\\)`, "g");
const LABEL =
  / ?\((planned|unverified|amended|to\s+be\s+replaced|rule(?=\)\s*(?:\(|$))|(?:doubted|unmerged|corrected)(?=:))(?::\s+((?:[^()]|\([^()]*\))*))?\)/g;

export const AMENDED = "(amended)";
export const STATUS_LABEL = /\((planned|unverified)\)/;

export function findSources(text: string): Source[] {
  return [...text.matchAll(LINK)].map(([link, date, id, wikiDate = "", wikiId = ""]) => ({
    date: date ?? wikiDate,
    id: id ?? wikiId,
    link,
  }));
}

/** A label with no value of its own has an empty one. */
export function findLabels(text: string): Labels {
  return Object.fromEntries(
    [...text.matchAll(LABEL)].map(([, name = "", value = ""]) => [oneLine(name), oneLine(value)]),
  );
}

/** The labels stay, but for `(amended)`, which means nothing without the sources. */
export function stripSources(text: string): string {
  return text.replace(GROUP, "");
}

/** All of them, or those that are named. */
export function stripLabels(text: string, names?: (keyof Labels)[]): string {
  return text.replace(LABEL, (label, name) => (names && !names.some((each) => each === oneLine(name)) ? label : ""));
}

export function renderLabels(labels: Labels): string {
  // A value may hold pairs of brackets, as in `run()`. Any other would end the label.
  const enclosable = (value: string): string =>
    oneLine(value).replace(/\([^()]*\)|[()]/g, (found) => ({ "(": "[", ")": "]" })[found] ?? found);
  const render = ([name, value]: [string, string]): string => (value ? `(${name}: ${enclosable(value)})` : `(${name})`);
  return Object.entries(labels).map(render).join(" ");
}

/** One line with a label before its sources, or at the end of a table's last cell. */
export function withLabel(line: string, label: string): string {
  const at = [...line.matchAll(GROUP)].at(-1)?.index ?? line.search(/\s*\|?\s*$/);
  const inPlace = /\|\s*$/.test(line) ? label.replaceAll("|", "\\|") : label;
  return [line.slice(0, at), inPlace].filter(Boolean).join(" ") + line.slice(at).replace(/^\(/, " (");
}

/** Whether a block's sources stand once, at its end, and do not merely amend it. */
export function endsWithSources(block: string): boolean {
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
  return encodeHref(relativePath(path.dirname(fromFile), toFile));
}

export function encodeHref(target: string): string {
  return target.replace(/[\s()#%<>?[\]]/g, (character) =>
    "()".includes(character) ? `%${character.charCodeAt(0).toString(16)}` : encodeURIComponent(character),
  );
}
